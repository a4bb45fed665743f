#include "analyzer/models/perf_counters/count_cells.h"

namespace kreel::analyzer {

void append_count_columns(std::vector<Column>& columns) {
  columns.insert(columns.end(), {{"count", "COUNT", kMeasure},
                                 {"per_second", "PER SECOND", kMeasure},
                                 {"raw_count", "", kMeasure},
                                 {"estimated", ""},
                                 {"partial", ""},
                                 {"running_percent", "RUN%"},
                                 {"remark", " "}});
}

void append_count(std::vector<Value>& cells, const Count& count, bool is_time) {
  cells.insert(cells.end(),
               {count_value(count, is_time), count.value && !is_time ? Value{count.per_second} : Value{},
                count.raw, count.is_estimate(), count.is_partial,
                count.is_estimate() ? Value{count.running_percent()} : Value{}, count_remark(count)});
}

Value count_value(const Count& count, bool is_time) {
  if (!is_time || !count.value) return count.value;
  return Duration{static_cast<int64_t>(std::min<uint64_t>(*count.value, INT64_MAX))};
}

Value count_remark(const Count& count) {
  if (!count.value) return "not counted";
  if (count.is_estimate()) return count.is_partial ? "estimate, of a part" : "estimate";
  return count.is_partial ? Value{"at least"} : Value{};
}

}  // namespace kreel::analyzer
