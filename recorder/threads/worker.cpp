#include "recorder/threads/worker.h"

#include <sys/eventfd.h>

#include "format/base/error.h"

namespace kreel {

Inbox::Inbox() : wakeup_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!wakeup_) throw SystemError("cannot make an event descriptor");
}

void Inbox::post(Reply reply) {
  {
    const std::lock_guard lock(mutex_);
    replies_.push_back(std::move(reply));
  }
  eventfd_write(wakeup_.get(), 1);
}

std::vector<Reply> Inbox::take() {
  eventfd_t count = 0;
  eventfd_read(wakeup_.get(), &count);
  const std::lock_guard lock(mutex_);
  return std::exchange(replies_, {});
}

Worker::Worker(Inbox& inbox) : thread_([this, &inbox] { run(inbox); }) {}

void Worker::post(std::function<Reply()> job) {
  {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
  }
  changed_.notify_one();
}

void Worker::join() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Worker::run(Inbox& inbox) {
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_closing_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    const std::function<Reply()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    try {
      if (Reply reply = job()) inbox.post(std::move(reply));
    } catch (...) {
      inbox.post([error = std::current_exception()] { std::rethrow_exception(error); });
    }
  }
}

}  // namespace kreel
