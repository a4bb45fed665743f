#include "analyzer/query/rows/slices.h"

#include "analyzer/models/scheduler/scheduler_checks.h"

namespace kreel::analyzer {

Slices::Slices(Replay& replay, bool with_stacks, Scheduler::SpanHandler handler, Tasks tasks)
    : replay_(replay), scheduler_(replay.model<Scheduler>()), handler_(std::move(handler)), tasks_(tasks) {
  if (with_stacks) scheduler_.keep_stacks();
  const auto on_span = [this](const TaskSpan& span) { add(span); };
  scheduler_.on_cpu_span(on_span);
  scheduler_.on_span(
      {TaskState::runnable, TaskState::sleeping, TaskState::blocked, TaskState::idle, TaskState::stopped},
      on_span);
}

void Slices::add(TaskSpan span) const {
  const Selection& selection = replay_.selection();
  const TimeRange range = selection.range;
  const bool overlaps = range.contains(span.begin) || (span.begin < range.begin && span.end > range.begin);
  if (!overlaps || !selection.has_cpu(span.cpu)) return;
  if (tasks_ == Tasks::selected && !selection.has_task(span.task)) return;
  if (span.begin < range.begin) {
    span.begin = range.begin;
    span.begins = Bound::edge;
  }
  if (span.end > range.end) {
    span.end = range.end;
    span.ends = Bound::edge;
  }
  handler_(span);
}

Warnings Slices::finish() {
  scheduler_.visit_open_spans([this](const TaskSpan& span) { add(span); });
  scheduler_.visit_open_idle_spans([this](const TaskSpan& span) { add(span); });
  Warnings warnings;
  warn_of_contradictions(replay_, scheduler_, warnings);
  return warnings;
}

}  // namespace kreel::analyzer
