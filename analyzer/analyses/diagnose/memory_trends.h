// What the counters say about memory: slab caches that keep growing, and kills for the lack of it.
#pragma once

#include "analyzer/analyses/diagnose/diagnosis.h"
#include "analyzer/models/system_counters/counter_series.h"

namespace kreel::analyzer {

class MemoryTrends {
 public:
  // Subscribes.
  explicit MemoryTrends(Replay& replay);

  std::vector<Fault> faults() const;
  // What the counters are too few to show.
  std::vector<std::string> limits() const;
  bool empty() const { return counters_.series().empty(); }
  void clear() { counters_.clear(); }

 private:
  CounterCollector counters_;
};

}  // namespace kreel::analyzer
