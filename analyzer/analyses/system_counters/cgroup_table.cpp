#include "analyzer/analyses/system_counters/cgroup_table.h"

#include <algorithm>

namespace kreel::analyzer {
namespace {

enum class Shown : uint8_t { as_cpus, as_millicpus, as_duration, as_count, as_bytes, as_peak_bytes };

struct CgroupColumn {
  std::string_view counter, key, title;
  Shown shown;
};
constexpr std::array<CgroupColumn, 14> kCgroupColumns{
    {{"cpu.used_ns", "cpus", "CPUS", Shown::as_cpus},
     {"cpu.limit_millicpus", "cpu_limit", "LIMIT", Shown::as_millicpus},
     {"cpu.throttled_ns", "throttled_ns", "THROTTLED", Shown::as_duration},
     {"memory.used_bytes", "peak_memory_bytes", "MEMORY", Shown::as_peak_bytes},
     {"memory.high_bytes", "memory_high_bytes", "HIGH", Shown::as_peak_bytes},
     {"memory.max_bytes", "memory_max_bytes", "MAX", Shown::as_peak_bytes},
     {"memory.high_total", "times_at_high", "AT HIGH", Shown::as_count},
     {"memory.max_total", "times_at_max", "AT MAX", Shown::as_count},
     {"memory.oom_kills_total", "oom_kills", "OOM KILLS", Shown::as_count},
     {"io.read_bytes_total", "read_bytes", "READ", Shown::as_bytes},
     {"io.written_bytes_total", "written_bytes", "WRITTEN", Shown::as_bytes},
     {"pressure.cpu.some_ns", "cpu_pressure_ns", "CPU WAIT", Shown::as_duration},
     {"pressure.memory.some_ns", "memory_pressure_ns", "MEMORY WAIT", Shown::as_duration},
     {"pressure.io.some_ns", "io_pressure_ns", "IO WAIT", Shown::as_duration}}};
constexpr size_t kFirstFigure = 2;

// A total that did not rise is null, so that text leaves out the columns in which nothing happened.
Value figure_of(const CounterSeries& series, Shown shown) {
  if (shown == Shown::as_millicpus) return static_cast<double>(series.last.value) / 1000;
  if (shown == Shown::as_peak_bytes) return ByteCount{static_cast<uint64_t>(series.max)};
  if (series.increase == 0) return {};
  if (shown == Shown::as_cpus) return series.mean_rate().value_or(0) / 1e9;
  if (shown == Shown::as_duration)
    return Duration{static_cast<int64_t>(std::min<uint64_t>(series.increase, INT64_MAX))};
  return shown == Shown::as_bytes ? Value(ByteCount{series.increase}) : Value(series.increase);
}

}  // namespace

Table cgroup_table(std::span<const CounterSeries* const> series, const CgroupPool& names) {
  Table table{.key = "cgroups",
              .title = "Cgroups; --cgroup shows all counters of one",
              .columns = {{"cgroup", "", kKey}, {"cgroup_name", "CGROUP"}},
              .is_ranked = true};
  for (const CgroupColumn& column : kCgroupColumns)
    table.columns.push_back({std::string(column.key), std::string(column.title), kMeasure});
  std::map<std::string_view, std::vector<Value>> rows;
  for (const CounterSeries* one : series) {
    const std::string_view path = one->counter.cgroup();
    std::vector<Value>& row = rows[path];
    if (row.empty()) row = {path, names.at_path(path).name()};
    row.resize(table.columns.size());
    const auto* column = std::ranges::find(kCgroupColumns, one->counter.own_name(), &CgroupColumn::counter);
    if (column != kCgroupColumns.end())
      row[kFirstFigure + static_cast<size_t>(column - kCgroupColumns.begin())] =
          figure_of(*one, column->shown);
  }
  for (auto& [path, row] : rows) table.rows.push_back(std::move(row));
  std::ranges::stable_sort(table.rows, std::greater{}, [](const std::vector<Value>& row) {
    return row[kFirstFigure].is_null() ? 0 : *row[kFirstFigure].get<double>();
  });
  return table;
}

}  // namespace kreel::analyzer
