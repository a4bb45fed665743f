#include "analyzer/analyses/common/analysis.h"
#include "analyzer/query/rows/derived_tables.h"
#include "analyzer/query/rows/slices.h"
#include "analyzer/query/rows/stack_cells.h"

namespace kreel::analyzer {
namespace {

Cell bound_cell(Bound bound) {
  return Cell::text(bound == Bound::seen ? "seen" : bound == Bound::edge ? "edge" : "gap");
}

Cell waker_cell(WakeSource source) {
  constexpr std::array<std::string_view, 4> kNames{"", "task", "softirq", "interrupt"};
  return source == WakeSource::unknown ? Cell{} : Cell::text(kNames[raw(source)]);
}

Warnings read_slices(Replay& replay, const RowRequest& request, const RowSink& sink) {
  if (SchedEvents(replay.info()).switches == nullptr)
    throw MissingEvents(replay, "scheduler events of all tasks", "--preset sched -a");
  const bool wants_id = request.columns.rbegin()[2], wants_folded = request.columns.rbegin()[1];
  StackCells stacks(replay);
  Slices slices(replay, wants_id || wants_folded, [&](const TaskSpan& span) {
    // A running or preempted span still holds the task's last waker, which did not cause that span.
    const bool has_waker = span.state != TaskState::running && !span.preempted;
    const WakeSource source = has_waker ? span.waker.source : WakeSource::unknown;
    const bool by_task = source == WakeSource::task;
    sink({std::array{time_cell(replay, span.begin), time_cell(replay, span.end),
                     Cell::integer(span.duration().count()), Cell::of(span.cpu), Cell::of(span.task.pid),
                     Cell::of(span.task.tid), Cell::text(span.task.comm.view()),
                     Cell::text(span.serial == TaskSerial::idle ? "idle" : to_string(span.state)),
                     bound_cell(span.begins), bound_cell(span.ends), Cell::integer(span.preempted),
                     waker_cell(source), by_task ? Cell::of(span.waker.task.tid) : Cell{},
                     by_task ? Cell::text(span.waker.task.comm.view()) : Cell{}, Cell::integer(span.in_scope),
                     wants_id ? stacks.id(span.stack) : Cell{},
                     wants_folded ? stacks.folded(span.stack) : Cell{}, cgroup_cell(span.task)}});
  });
  skip_unneeded_chunks(replay);
  replay.run();
  return slices.finish();
}

}  // namespace

RowTable make_slice_table() {
  return {"slices",
          "Each period that a task spent in one state",
          {{"start_ns"},
           {"end_ns"},
           {"duration_ns"},
           {"cpu"},
           {"pid"},
           {"tid"},
           {"comm", CellKind::text},
           {"state", CellKind::text},
           {"begins", CellKind::text},
           {"ends", CellKind::text},
           {"preempted"},
           {"waker_kind", CellKind::text},
           {"waker_tid"},
           {"waker_comm", CellKind::text},
           {"in_scope"},
           {"stack_id", CellKind::integer, ColumnLimit::none, ColumnUse::wide},
           {"stack", CellKind::text, ColumnLimit::none, ColumnUse::wide},
           {"cgroup", CellKind::text}},
          read_slices};
}

}  // namespace kreel::analyzer
