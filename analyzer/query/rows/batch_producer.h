#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <thread>

namespace kreel::analyzer {

// Thrown on the producer's thread when its batches are no longer needed.
struct Abandoned : std::exception {};

// A replay pushes its rows, but SQLite and Arrow pull them. So the work runs on a thread of its own, at most
// two batches ahead.
template <typename Batch>
class BatchProducer {
 public:
  BatchProducer() = default;
  BatchProducer(const BatchProducer&) = delete;
  BatchProducer& operator=(const BatchProducer&) = delete;
  ~BatchProducer() { stop(); }

  void start(std::function<void()> work) {
    thread_ = std::thread([this, work = std::move(work)] {
      std::exception_ptr failure;
      try {
        work();
      } catch (...) {
        failure = std::current_exception();
      }
      const std::lock_guard lock(mutex_);
      failure_ = failure;
      has_ended_ = true;
      changed_.notify_all();
    });
  }

  // For the work: hands over a batch, and gets back the one that take() was last given. Throws Abandoned.
  void give(Batch& batch) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !is_ready_ || is_abandoned_; });
    check();
    std::swap(ready_, batch);
    is_ready_ = true;
    changed_.notify_all();
  }
  void check() const {
    if (is_abandoned_) throw Abandoned();
  }

  // Whether take() would return at once, after waiting up to this long.
  bool wait_for(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, patience, [this] { return is_ready_ || has_ended_; });
  }
  // Swaps in the next batch. Returns false at the end, or rethrows the exception of the work.
  bool take(Batch& batch) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return is_ready_ || has_ended_; });
    if (!is_ready_ && failure_) std::rethrow_exception(failure_);
    if (!is_ready_) return false;
    std::swap(ready_, batch);
    is_ready_ = false;
    changed_.notify_all();
    return true;
  }

  // Returns once the work has ended. Until then it calls `hurry` now and then.
  void stop(const std::function<void()>& hurry = [] {}) {
    if (!thread_.joinable()) return;
    std::unique_lock lock(mutex_);
    is_abandoned_ = true;
    changed_.notify_all();
    while (!changed_.wait_for(lock, std::chrono::milliseconds(5), [this] { return has_ended_; })) hurry();
    lock.unlock();
    thread_.join();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  Batch ready_;
  bool is_ready_ = false;
  bool has_ended_ = false;
  std::atomic<bool> is_abandoned_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace kreel::analyzer
