// Which of a trace's types tell the scheduler's story, and how much of it they tell.
#pragma once

#include "format/model/gap.h"
#include "format/model/trace_info.h"

namespace kreel {

// The type of this name that has these integer fields and of which no event was left out by a filter or by
// sampling. Of several, one that covers the whole machine, and then one with stacks. Null if there is none.
const EventType* find_unfiltered(const TraceInfo& info, std::string_view name,
                                 std::initializer_list<std::string_view> integers = {});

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

  bool may_be_missing_in(const Gap& gap) const;
};

}  // namespace kreel
