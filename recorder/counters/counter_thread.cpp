#include "recorder/counters/counter_thread.h"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "recorder/machine/clock.h"

namespace kreel {
namespace {

constexpr int kRestPerCost = 20;

}  // namespace

struct CounterThread::Shared {
  std::mutex mutex;
  std::condition_variable changed;
  bool is_reading = false;
  bool reads_all = false;
  bool is_closing = false;
  std::vector<CounterSample> samples;

  void run(const std::vector<CounterSource>& sources) {
    std::vector<Time> rested(sources.size());
    std::unique_lock lock(mutex);
    for (;;) {
      changed.wait(lock, [&] { return is_reading || is_closing; });
      for (size_t i = 0; i < sources.size() && !is_closing; ++i) {
        const Time start = now();
        if (!reads_all && start < rested[i]) continue;
        lock.unlock();
        CounterSample sample{sources[i].group};
        const Duration before = thread_cpu_time();
        sources[i].read(sample.values);
        rested[i] = start + (thread_cpu_time() - before) * kRestPerCost;
        lock.lock();
        // Under the lock, so that whoever finds no sample knows that none will come with an earlier time.
        sample.time = now();
        samples.push_back(std::move(sample));
      }
      if (is_closing) return;
      is_reading = false;
      changed.notify_all();
    }
  }
};

CounterThread::CounterThread(std::vector<CounterSource> sources) : shared_(std::make_shared<Shared>()) {
  std::thread([shared = shared_, sources = std::move(sources)] { shared->run(sources); }).detach();
}

CounterThread::~CounterThread() {
  const std::lock_guard lock(shared_->mutex);
  shared_->is_closing = true;
  shared_->changed.notify_all();
}

void CounterThread::ask(bool all) {
  const std::lock_guard lock(shared_->mutex);
  if (shared_->is_reading || !shared_->samples.empty()) return;
  shared_->is_reading = true;
  shared_->reads_all = all;
  shared_->changed.notify_all();
}

bool CounterThread::is_reading() const {
  const std::lock_guard lock(shared_->mutex);
  return shared_->is_reading;
}

void CounterThread::wait(Time deadline) const {
  std::unique_lock lock(shared_->mutex);
  shared_->changed.wait_for(lock, elapsed(now(), deadline), [&] { return !shared_->is_reading; });
}

std::vector<CounterSample> CounterThread::take() {
  const std::lock_guard lock(shared_->mutex);
  return std::exchange(shared_->samples, {});
}

}  // namespace kreel
