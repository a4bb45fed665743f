#include "gui/session/worker.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <QObject>

namespace kreel::gui {

Worker::Worker(std::string activity, std::function<void()> on_change)
    : activity_(std::move(activity)),
      on_change_(std::move(on_change)),
      mailbox_(std::make_unique<QObject>()) {
#ifdef M_MMAP_THRESHOLD
  // Otherwise glibc keeps, for each thread, the tens of megabytes that its last pass decoded into.
  constexpr int kReturnedWhenFreed = 256 << 10;
  ::mallopt(M_MMAP_THRESHOLD, kReturnedWhenFreed);
#endif
}

Worker::~Worker() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
    ++turn_;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Worker::start(Work work, Failed failed) {
  {
    const std::lock_guard lock(mutex_);
    waiting_ = std::move(work);
    ++turn_;
  }
  if (!thread_.joinable()) thread_ = std::thread(&Worker::serve, this);
  wake_.notify_one();
  failed_ = std::move(failed);
  reached_ = Time{};
  is_busy_ = true;
  on_change_();
}

void Worker::abandon() {
  {
    const std::lock_guard lock(mutex_);
    waiting_ = nullptr;
    ++turn_;
  }
  if (std::exchange(is_busy_, false)) on_change_();
}

void Worker::cancel() {
  if (!is_busy_) return;
  abandon();
  std::exchange(failed_, nullptr)(activity_ + " was cancelled; F5 starts it again");
}

Worker::Then Worker::attempt(const Work& work, uint64_t turn) try {
  return work([&](Time time) {
    reached_.store(time, std::memory_order_relaxed);
    return turn_.load(std::memory_order_relaxed) == turn;
  });
} catch (const std::bad_alloc&) {
  return [this] { std::exchange(failed_, nullptr)("out of memory"); };
} catch (const std::exception& error) {
  return [this, why = std::string(error.what())] { std::exchange(failed_, nullptr)(why); };
}

void Worker::serve() {
  // On Linux this holds for the one thread and those that it starts, so painting goes first on a busy
  // machine.
  constexpr int kNicer = 3;
  const auto self = static_cast<id_t>(::gettid());
  ::setpriority(PRIO_PROCESS, self, ::getpriority(PRIO_PROCESS, self) + kNicer);
  for (;;) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [this] { return is_closing_ || waiting_; });
    if (is_closing_) return;
    const Work work = std::exchange(waiting_, nullptr);
    const uint64_t turn = turn_;
    lock.unlock();
    const auto deliver = [this, turn, then = attempt(work, turn)] {
      if (turn != turn_) return;
      is_busy_ = false;
      then();
      on_change_();
    };
    QMetaObject::invokeMethod(mailbox_.get(), deliver, Qt::QueuedConnection);
  }
}

}  // namespace kreel::gui
