// Looks up the details of one place on the timeline: the span or event there, its stack and its waker.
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
  Task waker;  // the task that was on `cpu`; it is the cause only if `source` is `task`
  CallStack stack;
  Task woken;
  Time ran{};  // when the woken task got a CPU, or when the trace lost track of it
  Cpu ran_on = Cpu::none;
};

struct InspectedSpan {
  Task task;
  TaskState state = TaskState::unknown;
  TimeRange range;
  Cpu cpu = Cpu::none;
  bool is_whole = true;  // false if an end was not seen, so the span may be longer than `range`
  CallStack stack;       // where the task left its CPU; empty while it runs
};

struct Inspection {
  Place place;
  Time time{};
  std::optional<InspectedSpan> span;
  // For a sleep, the wakeup that ended it. For any other span, the last wakeup before it.
  std::optional<Wakeup> wakeup;
  // The event that was asked for or, if the task was running, the nearest event that has a stack.
  std::optional<EventRow> event;
};

class Inspector {
 public:
  // `whole` is the tile of the whole trace, from the Survey. If it is null, only events can be found.
  Inspector(const TraceReader& trace, const TrackTile* whole, Progress progress = {},
            SymbolOptions symbols = {})
      : trace_(trace), whole_(whole), progress_(std::move(progress)), symbols_(std::move(symbols)) {}

  // The span at a time; where there is none, the event within `reach`.
  Inspection span_at(Place place, Time time, Duration reach = {}) const;
  // The event within `reach`; where there is none, the span.
  Inspection event_at(Place place, Time time, Duration reach) const;
  // The next or previous span on the same row, or event that matches `query`. Nothing if there is none.
  std::optional<Inspection> step(const Inspection& from, bool forward, const EventQuery& query) const;

 private:
  std::optional<Slice> slice_at(Place place, Time time, Duration reach) const;
  std::optional<EventRow> nearest_event(Place place, Time time, TimeRange range, bool needs_stack) const;
  std::optional<Wakeup> find_wakeup(const Task& task, Slice slice) const;
  const Track& track_of(const TrackTile& tile, Place place, Time time) const;

  const TraceReader& trace_;
  const TrackTile* whole_;
  Progress progress_;
  SymbolOptions symbols_;
};

// Wraps a single event as an Inspection on its CPU's row.
Inspection inspection_of(EventRow event);

}  // namespace kreel::analyzer::timeline
