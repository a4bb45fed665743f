#include "recorder/threads/errands.h"

#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>

namespace kreel {

struct Errands::Runner {
  void serve() {
    for (std::unique_lock lock(mutex);;) {
      changed.wait(lock, [this] { return job || is_dismissed; });
      if (is_dismissed) return;
      lock.unlock();
      job();
      lock.lock();
      job = nullptr;
      changed.notify_all();
    }
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::function<void()> job;
  bool is_dismissed = false;
};

void Errands::dismiss() {
  const std::shared_ptr<Runner> runner = std::move(runner_);
  if (!runner) return;
  const std::scoped_lock lock(runner->mutex);
  runner->is_dismissed = true;
  runner->changed.notify_all();
}

bool Errands::run(std::function<void()> job, Duration patience) {
  constexpr long kMostLeftBehind = 4;
  if (!runner_) {
    if (threads_.use_count() > kMostLeftBehind) return false;
    auto runner = std::make_shared<Runner>();
    try {
      std::thread([runner, counted = threads_] { runner->serve(); }).detach();
    } catch (const std::system_error&) {
      return false;  // a machine that is out of tasks is one to go on recording
    }
    runner_ = std::move(runner);
  }
  std::unique_lock lock(runner_->mutex);
  runner_->job = std::move(job);
  runner_->changed.notify_all();
  if (runner_->changed.wait_for(lock, patience, [this] { return !runner_->job; })) return true;
  lock.unlock();
  dismiss();
  return false;
}

}  // namespace kreel
