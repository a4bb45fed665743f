#include "recorder/threads/team.h"

#include <sys/resource.h>

#include <utility>

namespace kreel::recorder {

void raise_priority() {
  constexpr int kNice = -10;
  if (getpriority(PRIO_PROCESS, 0) == 0) setpriority(PRIO_PROCESS, 0, kNice);
}

void Team::grow_to(size_t size) {
  while (threads_.size() + 1 < size)
    threads_.emplace_back([this](const std::stop_token& stop) { help(stop); });
}

void Team::help(const std::stop_token& stop) {
  raise_priority();
  std::unique_lock lock(mutex_);
  while (has_work_.wait(lock, stop, [this] { return begun_ < parts_; })) work(lock);
}

void Team::work(std::unique_lock<std::mutex>& lock) {
  while (begun_ < parts_) {
    const size_t part = begun_++;
    lock.unlock();
    std::exception_ptr error;
    try {
      (*job_)(part);
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    if (error) error_ = error;
    if (++ended_ == parts_) is_done_.notify_one();
  }
}

void Team::run(size_t parts, const Job& job, bool is_worth_sharing) {
  std::unique_lock lock(mutex_);
  job_ = &job;
  parts_ = parts;
  begun_ = ended_ = 0;
  if (is_worth_sharing && parts > 1) has_work_.notify_all();
  work(lock);
  is_done_.wait(lock, [this] { return ended_ == parts_; });
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

}  // namespace kreel::recorder
