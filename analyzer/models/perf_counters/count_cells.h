// Turns a Count into the cells of a report's row.
#pragma once

#include "analyzer/models/perf_counters/count_totals.h"

namespace kreel::analyzer {

// Adds the count, its rate, and how far it can be trusted.
void append_count_columns(std::vector<Column>& columns);
void append_count(std::vector<Value>& cells, const Count& count, bool is_time = false);

// With `is_time`, as for cpu-clock, the count is a duration in nanoseconds.
Value count_value(const Count& count, bool is_time);
// For text: "estimate", "at least" or "not counted". Nothing for an exact figure.
Value count_remark(const Count& count);

}  // namespace kreel::analyzer
