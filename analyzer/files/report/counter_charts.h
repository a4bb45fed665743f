#pragma once

#include <span>

#include "analyzer/models/system_counters/counter_series.h"

namespace kreel::analyzer {

// A card for each group, with a small chart for each counter that moved. All charts span `range`, which is
// labelled as counted from `origin`.
std::string draw_counter_charts(std::span<const CounterSeries* const> series, TimeRange range, Time origin);

}  // namespace kreel::analyzer
