#include "analyzer/models/scheduler/sched_events.h"

namespace kreel::analyzer {

SchedEvents::SchedEvents(const TraceInfo& info) {
  const EventType* found =
      find_unfiltered(info, "sched:sched_switch", {"prev_pid", "prev_state", "next_pid"});
  if (found == nullptr || !info.sees_all_tasks(*found)) return;
  switches = found;
  switches_on_all_cpus = info.sees_all_cpus(*found);
  if (!switches_on_all_cpus) return;

  const auto find_wakeups = [&](std::string_view name) {
    const EventType* type = find_unfiltered(info, name, {"pid"});
    return type != nullptr && info.sees_all_tasks(*type) && info.sees_all_cpus(*type) ? type : nullptr;
  };
  wakeups = find_wakeups("sched:sched_waking");
  wakeups_run_in_waker = wakeups != nullptr;
  if (wakeups == nullptr) wakeups = find_wakeups("sched:sched_wakeup");
  first_wakeups = find_wakeups("sched:sched_wakeup_new");
}

}  // namespace kreel::analyzer
