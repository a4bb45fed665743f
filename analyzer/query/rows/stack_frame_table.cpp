#include "analyzer/query/rows/derived_tables.h"
#include "analyzer/query/rows/stack_cells.h"

namespace kreel::analyzer {
namespace {

Cell text_or_null(const std::string& text) { return text.empty() ? Cell{} : Cell::text(text); }

void write_frames(Cell id, const CallStack& frames, const RowSink& sink) {
  int64_t depth = 0;
  for (const NamedFrame& frame : frames) {
    sink({std::array{id, Cell::integer(depth++), Cell::text(frame.name), text_or_null(frame.module),
                     Cell{CellKind::address, frame.address}, Cell::integer(frame.in_kernel),
                     Cell::integer(frame.is_inlined), text_or_null(frame.file),
                     frame.file.empty() ? Cell{} : Cell::integer(frame.line)}});
  }
}

// Ignores the selection, because a selected slice may take its stack from an event that is not selected.
Warnings read_stacks(Replay& replay, const RowRequest& /*request*/, const RowSink& sink) {
  std::vector<bool> is_used;  // by StackId
  const auto on_event = [&](const Event& event) {
    const uint32_t id = raw(replay.stacks().keep(event.stack));
    if (id >= is_used.size()) is_used.resize(size_t{id} + 1);
    is_used[id] = true;
  };
  for (const EventType& type : replay.info().types) replay.on(type, on_event, Edges::include);
  replay.run();
  StackCells cells(replay);
  for (uint32_t id = 1; id < is_used.size(); ++id) {
    if (is_used[id]) write_frames(cells.id(StackId{id}), replay.name(StackId{id}), sink);
  }
  return {};
}

}  // namespace

RowTable make_stack_table() {
  return {"stacks",
          "Each frame of each distinct stack",
          {{"stack_id"},
           {"depth"},
           {"function", CellKind::text},
           {"module", CellKind::text},
           {"address", CellKind::address},
           {"in_kernel"},
           {"inlined"},
           {"file", CellKind::text},
           {"line"}},
          read_stacks};
}

}  // namespace kreel::analyzer
