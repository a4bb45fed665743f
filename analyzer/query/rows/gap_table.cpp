#include "analyzer/query/rows/derived_tables.h"
#include "analyzer/render/json_writer.h"
#include "analyzer/replay/replay.h"

namespace kreel::analyzer {
namespace {

// Reads every chunk, because damage does not show in the index.
Warnings read_gaps(Replay& replay, const RowRequest& /*request*/, const RowSink& sink) {
  replay.on_gap([&](const Gap& gap) {
    if (!replay.selection().has_cpu(gap.cpu)) return;
    std::string names;
    JsonWriter json(names);
    json.open('[');
    for (const TypeCount& entry : gap.types) json.text(replay.info().type(entry.type).name);
    json.close(']');
    sink({std::array{time_cell(replay, gap.begin), time_cell(replay, gap.end),
                     Cell::integer(elapsed(gap.begin, gap.end).count()), Cell::of(gap.cpu),
                     Cell::text(to_string(gap.reason)),
                     gap.lost > 0 ? Cell{CellKind::unsigned_integer, gap.lost} : Cell{},
                     gap.types.empty() ? Cell{} : Cell{CellKind::json, 0, names},
                     gap.affected > 0 ? Cell{CellKind::unsigned_integer, gap.affected} : Cell{}}});
  });
  replay.read_options().range = replay.selection().range;
  replay.run();
  return {};
}

}  // namespace

RowTable make_gap_table() {
  return {"gaps",
          "Where events are missing, and why",
          {{"start_ns"},
           {"end_ns"},
           {"duration_ns"},
           {"cpu"},
           {"reason", CellKind::text},
           {"lost", CellKind::unsigned_integer},
           {"events", CellKind::json},
           {"affected", CellKind::unsigned_integer}},
          read_gaps};
}

}  // namespace kreel::analyzer
