#pragma once

#include "recorder/budget/spending.h"
#include "recorder/sources/drain/drain.h"

namespace kreel::recorder {

// Estimates what a recording costs: the kernel's part from the events, and the recorder's by its clock.
class OverheadMeter {
 public:
  // What the ring buffers do not show. The numbers are totals since the start.
  struct Extra {
    std::span<const uint64_t> timed_switches;  // by CPU: those that ran the BPF programs
    uint64_t lost_samples = 0;
    uint64_t contentions = 0;                    // runs of the BPF program for locks
    bool is_starting = false;                    // the recorder's own work still belongs to its start-up
    std::span<const uint64_t> allocation_calls;  // by CPU: runs of the BPF programs that follow allocations
    EventUse allocation_use = EventUse::memory_burst;
  };

  // `slowness` is from measure_slowness().
  OverheadMeter(const Drain& drain, std::span<const CpuRings> rings, const TraceInfo& info, double slowness);

  // Returns what was spent since the previous call.
  Spent read(Time now, const Extra& extra);
  const Spent& total() const { return total_; }
  // Percentages of all CPUs: since the start, and in the last ten seconds.
  double percent() const;
  double recent_percent() const;

 private:
  struct OfCpu {
    EventCosts costs{};
    uint64_t timed_switches = 0;
    uint64_t allocation_calls = 0;
  };

  double percent_of(double seconds, Duration span) const;

  const Drain& drain_;
  std::span<const CpuRings> rings_;
  const Time start_;
  const size_t cpus_;
  const double slowness_;
  Spent total_;
  Spending recent_;
  // As of the previous call.
  Time time_;
  std::vector<OfCpu> by_slot_;
  uint64_t lost_samples_ = 0;
  uint64_t contentions_ = 0;
  Duration recorder_;
  bool is_starting_ = false;
};

}  // namespace kreel::recorder
