#include "recorder/budget/overhead_meter.h"

#include <algorithm>

#include "recorder/machine/clock.h"

namespace kreel::recorder {

OverheadMeter::OverheadMeter(const Drain& drain, std::span<const CpuRings> rings, const TraceInfo& info,
                             double slowness)
    : drain_(drain),
      rings_(rings),
      start_(info.start),
      cpus_(info.cpus.size()),
      slowness_(slowness),
      time_(start_),
      by_slot_(rings.size()),
      recorder_(process_cpu_time()) {}

Spent OverheadMeter::read(Time now, const Extra& extra) {
  const double scale = slowness_ / 1e9;
  const auto increase = [](uint64_t& known, uint64_t total) {
    return static_cast<double>(total - std::exchange(known, total));
  };
  Spent spent;
  for (size_t slot = 0; slot < rings_.size(); ++slot) {
    OfCpu& known = by_slot_[slot];
    for (size_t use = 0; use < kEventUses; ++use) {
      double cost = scale * increase(known.costs[use], drain_.costs(slot)[use]);
      const size_t cpu = raw(rings_[slot].cpu);
      if (use == raw(EventUse::long_waits) && cpu < extra.timed_switches.size())
        cost += scale * kCostOfTimedSwitch * increase(known.timed_switches, extra.timed_switches[cpu]);
      if (use == raw(extra.allocation_use) && cpu < extra.allocation_calls.size())
        cost += scale * kCostOfAllocationCall * increase(known.allocation_calls, extra.allocation_calls[cpu]);
      spent.kernel += cost;
      spent.by_use[use] += cost;
      spent.on_one_cpu[use] = std::max(spent.on_one_cpu[use], cost);
    }
  }
  // The kernel has done nearly all its work on a sample by the time that it finds the ring buffer full.
  const double per_sample =
      (total_.kernel + spent.kernel) / static_cast<double>(drain_.samples() + lost_samples_ + 1);
  spent.kernel += per_sample * increase(lost_samples_, extra.lost_samples);
  spent.kernel += scale * kCostOfContention * increase(contentions_, extra.contentions);
  const Duration recorder = process_cpu_time() - recorder_;
  recorder_ += recorder;
  // The first reading after the start-up still includes the last of its work.
  const bool was_starting = std::exchange(is_starting_, extra.is_starting);
  spent.recorder = was_starting || is_starting_ ? 0 : to_seconds(recorder);
  time_ = now;
  total_ += spent;
  recent_.add(now, spent);
  return spent;
}

double OverheadMeter::percent_of(double seconds, Duration span) const {
  return span > Duration::zero() ? 100 * seconds / to_seconds(span) / static_cast<double>(cpus_) : 0;
}

double OverheadMeter::percent() const { return percent_of(total_.total(), time_ - start_); }

double OverheadMeter::recent_percent() const {
  return percent_of(recent_.between(time_ - Spending::kWindow, time_).total(),
                    std::min<Duration>(time_ - start_, Spending::kWindow));
}

}  // namespace kreel::recorder
