#include "analyzer/analyses/common/analysis.h"
#include "analyzer/models/system_counters/counter_reader.h"
#include "analyzer/query/rows/derived_tables.h"

namespace kreel::analyzer {
namespace {

Warnings read_counters(Replay& replay, const RowRequest& request, const RowSink& sink) {
  if (!counter_interval(replay.info())) throw MissingEvents(replay, "counters", "--counters");
  CounterReader& reader = replay.model<CounterReader>();
  reader.on_reading([&](const CounterReading& reading) {
    if (!replay.selection().range.contains(reading.point.time)) return;
    const CounterInfo& counter = reading.counter;
    if (!replay.selection().cgroups.empty() && !replay.is_selected_cgroup(counter.cgroup())) return;
    const std::optional<double> rate = reading.rate();
    sink({std::array{time_cell(replay, reading.point.time), Cell::text(counter.name),
                     Cell::integer(reading.point.value), rate ? Cell::real(*rate) : Cell{},
                     Cell::text(to_string(counter.unit)), Cell::integer(counter.is_cumulative),
                     counter.cgroup().empty() ? Cell{} : Cell::text(counter.cgroup())}});
  });
  skip_unneeded_chunks(replay);
  // Counter notes record only changes, so reading must begin at the start of the trace.
  replay.read_options().range.end = std::min(replay.selection().range.end, request.limits.last + Duration{1});
  replay.run();
  if (!reader.has_overflowed()) return {};
  return {{WarningCode::left_out, "the trace has too many counters, and some are left out"}};
}

}  // namespace

RowTable make_counter_table() {
  return {"counters",
          "Each counter at each sample",
          {{"time_ns", CellKind::integer, ColumnLimit::time},
           {"name", CellKind::text},
           {"value"},
           {"rate", CellKind::real},
           {"unit", CellKind::text},
           {"cumulative"},
           {"cgroup", CellKind::text}},
          read_counters};
}

}  // namespace kreel::analyzer
