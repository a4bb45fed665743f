// All that the trace says about one place on the timeline: the span or event there, its stack, and its waker.
#pragma once

#include "analyzer/models/scheduler/task_span.h"
#include "analyzer/timeline/event_page.h"

namespace kreel::analyzer::timeline {

// A CPU's row, or a thread's.
struct Place {
  Cpu cpu = Cpu::none;
  Tid tid = Tid::unknown;

  bool is_thread() const { return tid != Tid::unknown; }
};

struct Wakeup {
  Time time{};
  WakeSource source = WakeSource::unknown;
  Cpu cpu = Cpu::none;
  Task waker;  // what was on that CPU; the cause only if the source is `task`
  CallStack stack;
  Task woken;
  Time ran{};  // when the woken task got a CPU, or where the trace loses it
  Cpu ran_on = Cpu::none;
};

struct InspectedSpan {
  Task task;
  TaskState state = TaskState::unknown;
  TimeRange range;
  Cpu cpu = Cpu::none;
  bool is_whole = true;  // otherwise it was at least this long
  CallStack stack;       // where the task left its CPU; empty while it runs
};

struct Inspection {
  Place place;
  Time time{};
  std::optional<InspectedSpan> span;
  // That ended this sleep, or else the last before this span.
  std::optional<Wakeup> wakeup;
  // The one that was asked for; or, in a span of running, the nearest with a stack.
  std::optional<EventRow> event;
};

class Inspector {
 public:
  // `whole` is the survey's sheet. Without it, only events are found.
  Inspector(const TraceReader& trace, const Sheet* whole, Progress progress = {}, SymbolOptions symbols = {})
      : trace_(trace), whole_(whole), progress_(std::move(progress)), symbols_(std::move(symbols)) {}

  // The span at a time; where there is none, the event within `reach`.
  Inspection span_at(Place place, Time time, Duration reach = {}) const;
  // The event within `reach`; where there is none, the span.
  Inspection event_at(Place place, Time time, Duration reach) const;
  // The next span of the same row, or the next event that matches. Nothing at the trace's end.
  std::optional<Inspection> step(const Inspection& from, bool forward, const EventQuery& query) const;

 private:
  std::optional<Slice> slice_at(Place place, Time time, Duration reach) const;
  std::optional<EventRow> nearest_event(Place place, Time time, TimeRange range, bool needs_stack) const;
  std::optional<Wakeup> find_wakeup(const Task& task, Slice slice) const;
  const Track& track_of(const Sheet& sheet, Place place, Time time) const;

  const TraceReader& trace_;
  const Sheet* whole_;
  Progress progress_;
  SymbolOptions symbols_;
};

// An event by itself, on its CPU's row.
Inspection inspection_of(EventRow event);

}  // namespace kreel::analyzer::timeline
