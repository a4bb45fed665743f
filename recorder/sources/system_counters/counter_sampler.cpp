#include "recorder/sources/system_counters/counter_sampler.h"

#include <mutex>
#include <utility>

#include "recorder/machine/clock.h"

namespace kreel::recorder {
namespace {

constexpr int kPausePerCpuTime = 20;

}  // namespace

struct CounterSampler::Shared {
  void read(size_t source, bool even_if_costly) {
    const Time start = now();
    if (!even_if_costly && start < not_before[source]) return;
    CounterSample sample{sources[source].group};
    const Duration before = thread_cpu_time();
    sources[source].read(sample.values);
    not_before[source] = start + (thread_cpu_time() - before) * kPausePerCpuTime;
    // The time is read under the lock, so no sample can appear later with a time before an earlier take().
    const std::lock_guard lock(mutex);
    sample.time = now();
    samples.push_back(std::move(sample));
  }

  const std::vector<CounterSource> sources;
  std::vector<Time> not_before = std::vector<Time>(sources.size());  // when each may be read again
  std::mutex mutex;
  std::vector<CounterSample> samples;
};

CounterSampler::CounterSampler(std::vector<CounterSource> sources)
    : shared_(new Shared{std::move(sources)}) {}

void CounterSampler::ask(bool all) {
  if (is_reading()) return;
  if (const std::lock_guard lock(shared_->mutex); !shared_->samples.empty()) return;
  for (size_t source = 0; source < shared_->sources.size(); ++source)
    worker_.start([shared = shared_, source, all] { shared->read(source, all); });
}

std::vector<CounterSample> CounterSampler::take() {
  const std::lock_guard lock(shared_->mutex);
  return std::exchange(shared_->samples, {});
}

}  // namespace kreel::recorder
