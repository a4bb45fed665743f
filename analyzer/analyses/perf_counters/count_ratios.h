// The figures that two counts give together: instructions per cycle, and miss rates.
#pragma once

#include "analyzer/models/perf_counters/count_totals.h"

namespace kreel::analyzer {

struct CountRatio {
  std::string name;  // "ipc", "branch_miss_percent", "ipc:u"
  size_t above = 0;  // positions among the events
  size_t below = 0;
  double factor = 1;

  // Nothing if either was not counted, or the lower is 0.
  std::optional<double> of(const Count& upper, const Count& lower) const;
};

// Those whose two events are among these, with the same modifiers.
std::vector<CountRatio> find_ratios(const std::vector<EventCounts>& events);

}  // namespace kreel::analyzer
