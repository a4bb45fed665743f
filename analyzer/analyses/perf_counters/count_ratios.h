// Ratios between two counts, such as instructions per cycle and miss rates.
#pragma once

#include "analyzer/models/perf_counters/count_totals.h"

namespace kreel::analyzer {

struct CountRatio {
  std::string name;      // "ipc", "branch_miss_percent", "ipc:u"
  size_t numerator = 0;  // indexes into the events
  size_t denominator = 0;
  double factor = 1;

  // Returns nothing if either event was not counted, or the denominator is 0.
  std::optional<double> of(const Count& upper, const Count& lower) const;
};

// Returns the ratios for which `events` has both counts, with the same modifiers.
std::vector<CountRatio> find_ratios(const std::vector<EventCounts>& events);

}  // namespace kreel::analyzer
