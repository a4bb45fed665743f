// The drain thread must never wait for a disk, a locked-up CPU or a hung task, so workers do such work.
#pragma once

#include <memory>
#include <optional>
#include <thread>

#include "format/base/time.h"
#include "recorder/threads/inbox.h"

namespace kreel::recorder {

// A thread that runs jobs in order.
class Worker {
 public:
  // For jobs that always finish. A job's reply, if any, goes to the inbox, so that the recorder's state stays
  // on the drain thread. If a job throws, its reply rethrows. The destructor waits for the jobs.
  explicit Worker(Inbox& inbox) : Worker(&inbox) {}
  // For jobs that can hang forever, such as reads of /proc or of arbitrary files. The destructor drops queued
  // jobs and abandons a running one, so a job must own all that it touches. Jobs must not throw or reply.
  Worker() : Worker(nullptr) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  void post(std::function<Reply()> job);
  // The same for a job that has no reply.
  void start(std::function<void()> job);
  // Also runs `job` at `first` and then every `period`. Turns missed while busy become one late run.
  void repeat(Time first, Duration period, std::function<void()> job);
  // Changes that period, beginning with the turn that is due next.
  void set_period(Duration period);
  Time next_turn() const;

  // Whether a job that was posted has yet to end.
  bool is_busy() const;
  // When the job that is running now began.
  std::optional<Time> busy_since() const;
  // Waits for the jobs that were posted. False if they have not ended by the deadline.
  bool wait(Time deadline) const;
  // Waits for them however long they take, and ends the thread.
  void join();

 private:
  explicit Worker(Inbox* inbox);

  struct Shared;
  std::shared_ptr<Shared> shared_;
  std::thread thread_;
};

}  // namespace kreel::recorder
