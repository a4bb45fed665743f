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

void warn_of_contradictions(const Replay& replay, const Scheduler& scheduler, Report& report) {
  if (scheduler.contradictions() == 0) return;
  // A count that grew with each interval would make a new warning each time.
  const std::string spans =
      replay.has_intervals() ? "some spans" : format_count(scheduler.contradictions(), "span");
  report.warnings.push_back(
      "left out " + spans +
      " whose end the kernel neither reported nor counted as lost, so totals are low; "
      "look for another tracer's BPF program on the sched tracepoints ('bpftool perf')");
}

}  // namespace kreel
