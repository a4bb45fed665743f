// The drain thread must never wait: not for a disk, a locked-up CPU or the locks of a hung task. It hands all such
// work to workers.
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
  // For jobs that end. Each returns a reply, which may be empty and which goes to the inbox, so that the
  // recorder's state stays on one thread. If a job throws, its reply throws the same. The destructor waits.
  explicit Worker(Inbox& inbox) : Worker(&inbox) {}
  // For jobs that can hang for good, such as a read of /proc or of a stranger's file. The destructor drops the
  // jobs that have not begun and leaves a running one behind, so a job must own all that it touches. It must not
  // throw.
  Worker() : Worker(nullptr) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  void post(std::function<Reply()> job);
  // The same for a job that has no reply.
  void start(std::function<void()> job);
  // Also runs this job at `first`, and then once a period. A turn that comes while it is busy is skipped.
  void repeat(Time first, Duration period, std::function<void()> job);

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
