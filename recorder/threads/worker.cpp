#include "recorder/threads/worker.h"

#include <condition_variable>
#include <deque>

#include "recorder/machine/clock.h"

namespace kreel::recorder {

struct Worker::Shared {
  void serve() {
    for (std::unique_lock lock(mutex); !is_closing || !jobs.empty();) {
      const Time time = now();
      if (!jobs.empty()) {
        std::function<Reply()> job = std::move(jobs.front());
        jobs.pop_front();
        run_unlocked(lock, [&] { reply_to(std::exchange(job, nullptr)); });
        --unfinished;
        changed.notify_all();
      } else if (time >= repeat_due) {
        repeat_due += ((time - repeat_due) / repeat_period + 1) * repeat_period;
        run_unlocked(lock, repeated_job);
      } else {
        changed.wait_for(lock, std::min<Duration>(repeat_due - time, std::chrono::hours(1)));
      }
    }
  }

  void run_unlocked(std::unique_lock<std::mutex>& lock, const auto& job) {
    busy_since = now();
    lock.unlock();
    job();
    lock.lock();
    busy_since.reset();
  }

  void reply_to(const std::function<Reply()>& job) const try {
    if (Reply reply = job()) inbox->post(std::move(reply));
  } catch (...) {
    if (inbox == nullptr) throw;
    inbox->post([error = std::current_exception()] { std::rethrow_exception(error); });
  }

  Inbox* const inbox;
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::function<Reply()>> jobs;
  size_t unfinished = 0;
  std::optional<Time> busy_since;
  bool is_closing = false;

  std::function<void()> repeated_job;
  Time repeat_due = kEndOfTime;
  Duration repeat_period{};
};

Worker::Worker(Inbox* inbox) : shared_(new Shared{inbox}), thread_([shared = shared_] { shared->serve(); }) {}

Worker::~Worker() {
  if (shared_->inbox != nullptr || !thread_.joinable()) {
    join();
    return;
  }
  // Even an idle thread may be waiting for a CPU that is locked up.
  thread_.detach();
  const std::scoped_lock lock(shared_->mutex);
  shared_->jobs.clear();
  shared_->is_closing = true;
  shared_->changed.notify_all();
}

void Worker::post(std::function<Reply()> job) {
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->jobs.push_back(std::move(job));
    ++shared_->unfinished;
  }
  shared_->changed.notify_all();
}

void Worker::start(std::function<void()> job) {
  post([job = std::move(job)] {
    job();
    return Reply();
  });
}

void Worker::repeat(Time first, Duration period, std::function<void()> job) {
  const std::scoped_lock lock(shared_->mutex);
  shared_->repeated_job = std::move(job);
  shared_->repeat_due = first;
  shared_->repeat_period = period;
  shared_->changed.notify_all();
}

Time Worker::next_turn() const {
  const std::scoped_lock lock(shared_->mutex);
  return shared_->repeat_due;
}

void Worker::set_period(Duration period) {
  const std::scoped_lock lock(shared_->mutex);
  if (shared_->repeat_due == kEndOfTime || period == shared_->repeat_period) return;
  shared_->repeat_due += period - std::exchange(shared_->repeat_period, period);
  shared_->changed.notify_all();
}

bool Worker::is_busy() const {
  const std::scoped_lock lock(shared_->mutex);
  return shared_->unfinished > 0;
}

std::optional<Time> Worker::busy_since() const {
  const std::scoped_lock lock(shared_->mutex);
  return shared_->busy_since;
}

bool Worker::wait(Time deadline) const {
  std::unique_lock lock(shared_->mutex);
  return shared_->changed.wait_for(lock, elapsed(now(), deadline), [&] { return shared_->unfinished == 0; });
}

void Worker::join() {
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->is_closing = true;
  }
  shared_->changed.notify_all();
  if (thread_.joinable()) thread_.join();
}

}  // namespace kreel::recorder
