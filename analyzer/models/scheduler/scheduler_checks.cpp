#include "analyzer/models/scheduler/scheduler_checks.h"

#include "analyzer/replay/missing_events.h"
#include "format/base/units.h"

namespace kreel::analyzer {

void require_all_switches(const Replay& replay, const Scheduler& scheduler) {
  if (scheduler.events().switches_on_all_cpus) return;
  const bool has_some = !replay.info().types_named("sched:sched_switch").empty();
  throw MissingEvents(replay,
                      has_some ? "complete scheduler events (its sched_switch is limited by a filter, or to "
                                 "some tasks or CPUs)"
                               : "scheduler events",
                      "--preset sched -a");
}

void warn_of_contradictions(const Replay& replay, const Scheduler& scheduler, Warnings& warnings) {
  const auto [spans, time] = scheduler.contradictions();
  if (spans == 0) return;
  // With -i the numbers are left out, or each interval would print the warning again.
  const std::string amount = replay.has_intervals() ? "some spans"
                                                    : format_count(spans, "span") + ", of up to " +
                                                          format_duration(time) + " in all,";
  warnings.push_back({WarningCode::left_out,
                      "left out " + amount +
                          " with no end event, although the kernel reported no loss; totals are too low"});
}

}  // namespace kreel::analyzer
