#pragma once

#include <span>

#include "analyzer/models/system_counters/counter_series.h"

namespace kreel::analyzer {

// Draws a card for each group, with a small chart for each counter that changed. All charts span `range`, and
// times are shown relative to `origin`.
std::string draw_counter_charts(std::span<const CounterSeries* const> series, TimeRange range, Time origin);

}  // namespace kreel::analyzer
