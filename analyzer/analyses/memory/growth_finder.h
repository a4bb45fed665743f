#pragma once

#include "analyzer/analyses/memory/fault_sites.h"
#include "analyzer/analyses/memory/kernel_culprits.h"
#include "analyzer/models/heap/leak_tracker.h"
#include "analyzer/models/time/rivals.h"

namespace kreel::analyzer {

// Finds what grows steadily in the counters, and who takes it.
class GrowthFinder {
 public:
  // Subscribes to the replay.
  explicit GrowthFinder(Replay& replay);

  // What is worth reporting, the worst first.
  std::vector<Growth> find() const;
  // The counters about memory, sorted by name.
  AllSeries series() const { return counters_.series(); }
  void clear() { counters_.clear(); }
  // "java (812)", or "process 812".
  std::string describe_process(Pid pid) const { return rivals_.describe_process(pid); }

 private:
  std::optional<Growth> growth_of(const CounterSeries& series, const AllSeries& all) const;
  bool is_lasting(const Growth& growth) const;
  static bool follows_page_cache(const Growth& growth, const AllSeries& all);
  void judge(Growth& growth) const;

  Replay& replay_;
  CounterCollector counters_;
  const Rivals& rivals_;
  const TimeModel& model_;
  FaultSites faults_;
  LeakTracker* tracker_ = nullptr;  // null if the trace has no allocations
};

}  // namespace kreel::analyzer
