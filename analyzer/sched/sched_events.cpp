#include "analyzer/sched/sched_events.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "analyzer/replay/partial_recording.h"

namespace kreel {

const EventType* find_unfiltered(const TraceInfo& info, std::string_view name,
                                 std::initializer_list<std::string_view> integers) {
  const auto merit = [&](const EventType& type) {
    return std::tuple(info.sees_all_tasks(type), info.sees_all_cpus(type), type.attributes.has("stack"));
  };
  const EventType* best = nullptr;
  for (const EventType* type : info.types_named(name)) {
    const auto is_there = [&](std::string_view field) { return type->find_integer(field) != nullptr; };
    if (!type->filter.empty() || is_thinned(*type) || !std::ranges::all_of(integers, is_there)) continue;
    if (best == nullptr || merit(*type) > merit(*best)) best = type;
  }
  return best;
}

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

bool SchedEvents::may_be_missing_in(const Gap& gap) const {
  if (!gap.costs_events()) return false;
  return std::ranges::any_of(std::array{switches, wakeups, first_wakeups},
                             [&](const EventType* type) { return type != nullptr && gap.affects(type->id); });
}

}  // namespace kreel
