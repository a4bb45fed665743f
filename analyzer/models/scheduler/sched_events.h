// Finds the scheduler's events in a trace, and says how completely they were recorded.
#pragma once

#include "analyzer/replay/partial_recording.h"
#include "format/model/trace_info.h"

namespace kreel::analyzer {

struct SchedEvents {
  explicit SchedEvents(const TraceInfo& info);

  // Each is null unless it was recorded for all tasks. A recording of only some tasks sees them leave a CPU
  // but never get one, so no span could be measured.
  const EventType* switches = nullptr;
  const EventType* wakeups = nullptr;  // sched_waking, or else sched_wakeup; on all CPUs
  const EventType* first_wakeups = nullptr;
  // If false, a task may run unseen, and only its time on a recorded CPU is known.
  bool switches_on_all_cpus = false;
  // True for sched_waking. sched_wakeup may run on the woken task's CPU, and so does not show the waker.
  bool wakeups_run_in_waker = false;
};

}  // namespace kreel::analyzer
