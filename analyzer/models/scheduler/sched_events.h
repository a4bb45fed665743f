// Which of a trace's types tell the scheduler's story, and how much of it they tell.
#pragma once

#include "analyzer/replay/partial_recording.h"
#include "format/model/trace_info.h"

namespace kreel::analyzer {

struct SchedEvents {
  explicit SchedEvents(const TraceInfo& info);

  // Each is null unless it was recorded for all tasks. A recording that follows some tasks sees them leave a
  // CPU and never sees them get one, which proves no span.
  const EventType* switches = nullptr;
  const EventType* wakeups = nullptr;  // sched_waking, or else sched_wakeup; on all CPUs
  const EventType* first_wakeups = nullptr;
  // Otherwise a task may run unseen, and only time on a recorded CPU is known.
  bool switches_on_all_cpus = false;
  // sched_wakeup may run on the woken task's CPU, where it says nothing of the waker.
  bool wakeups_run_in_waker = false;
};

}  // namespace kreel::analyzer
