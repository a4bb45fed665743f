#include "recorder/sources/system_counters/counter_sampler.h"

#include <mutex>
#include <utility>

#include "recorder/machine/clock.h"

namespace kreel::recorder {

struct CounterSampler::Shared {
  void read(size_t source, bool even_if_costly, double share) {
    const Time start = now();
    if (!even_if_costly && start < not_before[source]) return;
    const CounterSource& from = sources[source];
    const Duration before = thread_cpu_time();
    std::vector<CounterSample> found =
        from.read ? std::vector<CounterSample>{{from.group}} : from.read_groups(even_if_costly);
    if (from.read) from.read(found.front().values);
    if (from.read)
      not_before[source] = start + std::chrono::duration_cast<Duration>((thread_cpu_time() - before) / share);
    // The time is read under the lock, so no sample can appear later with a time before an earlier take().
    const std::lock_guard lock(mutex);
    const Time time = now();
    for (CounterSample& sample : found) samples.emplace_back(std::move(sample)).time = time;
  }

  const std::vector<CounterSource> sources;
  std::vector<Time> not_before = std::vector<Time>(sources.size());  // when each may be read again
  std::mutex mutex;
  std::vector<CounterSample> samples;
};

CounterSampler::CounterSampler(std::vector<CounterSource> sources)
    : shared_(new Shared{std::move(sources)}) {}

void CounterSampler::ask(bool all, double share) {
  if (is_reading()) return;
  if (const std::lock_guard lock(shared_->mutex); !shared_->samples.empty()) return;
  for (size_t source = 0; source < shared_->sources.size(); ++source)
    worker_.start([shared = shared_, source, all, share] { shared->read(source, all, share); });
}

std::vector<CounterSample> CounterSampler::take() {
  const std::lock_guard lock(shared_->mutex);
  return std::exchange(shared_->samples, {});
}

}  // namespace kreel::recorder
