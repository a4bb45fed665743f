#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace kreel::recorder {

// Raises the calling thread's priority. Draining takes the same CPU time at any priority, but fewer events
// are lost if it runs promptly.
void raise_priority();

// A thread pool that runs the parts of a job together with the drain thread. The drain thread takes every
// part that no helper has begun, so it never waits for a helper that has not been scheduled yet.
class Team {
 public:
  using Job = std::function<void(size_t part)>;

  // `size` counts the calling thread.
  void grow_to(size_t size);
  // Calls `job` once with each number below `parts`. When all are done, throws what any of them threw.
  void run(size_t parts, const Job& job, bool is_worth_sharing = true);

 private:
  void help(const std::stop_token& stop);
  void work(std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::condition_variable is_done_;
  const Job* job_ = nullptr;
  size_t parts_ = 0;
  size_t begun_ = 0;
  size_t ended_ = 0;
  std::exception_ptr error_;
  std::vector<std::jthread> threads_;  // last, so that they end first
};

}  // namespace kreel::recorder
