// Finds memory problems in the counters: slab caches that keep growing, and out-of-memory kills.
#pragma once

#include "analyzer/analyses/diagnose/diagnosis.h"
#include "analyzer/models/system_counters/counter_series.h"

namespace kreel::analyzer {

class MemoryTrends {
 public:
  // Subscribes to the counters.
  explicit MemoryTrends(Replay& replay);

  std::vector<Fault> faults() const;
  // Returns a note if there are too few samples to show steady growth.
  std::vector<std::string> limits() const;
  bool empty() const { return counters_.series().empty(); }
  void clear() { counters_.clear(); }

 private:
  CounterCollector counters_;
};

}  // namespace kreel::analyzer
