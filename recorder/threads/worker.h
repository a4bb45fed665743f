// The drain thread must never wait: not for a disk, a locked CPU or a hung task's locks. It hands such work
// to workers, and gets their answers as functions to call, so that all its state stays on one thread.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "format/base/file.h"

namespace kreel {

using Reply = std::function<void()>;

class Inbox {
 public:
  Inbox();

  // From any thread.
  void post(Reply reply);
  // Polls readable while there is something to take.
  int descriptor() const { return wakeup_.get(); }
  std::vector<Reply> take();

 private:
  UniqueFd wakeup_;
  std::mutex mutex_;
  std::vector<Reply> replies_;
};

// A thread that runs jobs in order. A job's reply, which may be empty, goes to the inbox; so does one that
// throws again what the job threw.
class Worker {
 public:
  explicit Worker(Inbox& inbox);
  ~Worker() { join(); }

  void post(std::function<Reply()> job);
  // Waits for the jobs posted so far. Later ones never run.
  void join();

 private:
  void run(Inbox& inbox);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<Reply()>> jobs_;
  bool is_closing_ = false;
  std::thread thread_;
};

}  // namespace kreel
