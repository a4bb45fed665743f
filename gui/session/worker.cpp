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
  // Without this, glibc keeps each thread's freed decoding buffers, which take tens of megabytes.
  constexpr int kReturnedWhenFreed = 256 << 10;
  ::mallopt(M_MMAP_THRESHOLD, kReturnedWhenFreed);
#endif
}

Worker::~Worker() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
    ++generation_;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Worker::start(Work work, Failed failed) {
  {
    const std::lock_guard lock(mutex_);
    waiting_ = std::move(work);
    ++generation_;
  }
  if (!thread_.joinable()) thread_ = std::thread(&Worker::serve, this);
  wake_.notify_one();
  failed_ = std::move(failed);
  reached_ = Time{};
  is_busy_ = true;
  on_change_();
}

void Worker::deliver_early(Continuation then) {
  const auto deliver = [this, generation = running_, then = std::move(then)] {
    if (generation == generation_) then();
  };
  QMetaObject::invokeMethod(mailbox_.get(), deliver, Qt::QueuedConnection);
}

void Worker::abandon() {
  {
    const std::lock_guard lock(mutex_);
    waiting_ = nullptr;
    ++generation_;
  }
  if (std::exchange(is_busy_, false)) on_change_();
}

void Worker::cancel() {
  if (!is_busy_) return;
  abandon();
  std::exchange(failed_, nullptr)(activity_ + " was cancelled; F5 starts it again");
}

Worker::Continuation Worker::attempt(const Work& work, uint64_t generation) try {
  return work([&](Time time) {
    reached_.store(time, std::memory_order_relaxed);
    return generation_.load(std::memory_order_relaxed) == generation;
  });
} catch (const std::bad_alloc&) {
  return [this] { std::exchange(failed_, nullptr)("out of memory"); };
} catch (const std::exception& error) {
  return [this, why = std::string(error.what())] { std::exchange(failed_, nullptr)(why); };
}

void Worker::serve() {
  // Lower the priority so that painting goes first on a busy machine. On Linux this affects only this thread
  // and the threads that it starts.
  constexpr int kNicer = 3;
  const auto self = static_cast<id_t>(::gettid());
  ::setpriority(PRIO_PROCESS, self, ::getpriority(PRIO_PROCESS, self) + kNicer);
  for (;;) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [this] { return is_closing_ || waiting_; });
    if (is_closing_) return;
    const Work work = std::exchange(waiting_, nullptr);
    const uint64_t generation = running_ = generation_;
    lock.unlock();
    const auto deliver = [this, generation, then = attempt(work, generation)] {
      if (generation != generation_) return;
      is_busy_ = false;
      then();
      on_change_();
    };
    QMetaObject::invokeMethod(mailbox_.get(), deliver, Qt::QueuedConnection);
  }
}

}  // namespace kreel::gui
