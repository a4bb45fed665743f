// What the analyses of task spans have in common.
#pragma once

#include "analyzer/models/scheduler/scheduler.h"
#include "analyzer/results/report.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer {

// Throws MissingEvents unless the trace shows every switch on every CPU.
void require_all_switches(const Replay& replay, const Scheduler& scheduler);

// A recording that was aimed at some processes holds the whole machine's switches. Results are about those
// processes, unless the user names others.
class ScopeFilter {
 public:
  explicit ScopeFilter(const Selection& selection = {})
      : names_tasks_(!selection.pids.empty() || !selection.comms.empty()) {}
  bool admits(const TaskSpan& span) const { return span.in_scope || names_tasks_; }

 private:
  bool names_tasks_;
};

void warn_of_contradictions(const Replay& replay, const Scheduler& scheduler, Warnings& warnings);

}  // namespace kreel::analyzer
