#include "analyzer/latency/scheduler_checks.h"

#include "analyzer/framework/analysis.h"
#include "format/base/units.h"

namespace kreel {

void require_all_switches(const Replay& replay, const Scheduler& scheduler) {
  if (scheduler.events().switches_on_all_cpus) return;
  const bool has_some = !replay.info().types_named("sched:sched_switch").empty();
  throw MissingEvents(replay,
                      has_some ? "complete scheduler events (its sched_switch is limited by a filter, or to "
                                 "some tasks or CPUs)"
                               : "scheduler events",
                      "--preset sched -a");
}

void warn_of_contradictions(const Scheduler& scheduler, Report& report) {
  if (scheduler.contradictions() == 0) return;
  report.warnings.push_back("left out " + format_count(scheduler.contradictions(), "span") +
                            " whose end is not in the trace, though no loss was reported there");
}

}  // namespace kreel
