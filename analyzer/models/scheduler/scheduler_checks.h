// Checks and warnings that the analyses of task spans share.
#pragma once

#include "analyzer/models/scheduler/scheduler.h"
#include "analyzer/results/report.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer {

// Throws MissingEvents unless the trace shows every switch on every CPU.
void require_all_switches(const Replay& replay, const Scheduler& scheduler);

// A recording with a target still holds the whole machine's switches. This limits results to the target,
// unless the user selects tasks with --pid or --comm.
class ScopeFilter {
 public:
  explicit ScopeFilter(const Selection& selection = {}) : names_tasks_(selection.restricts_tasks()) {}
  bool admits(const TaskSpan& span) const { return span.in_scope || names_tasks_; }

 private:
  bool names_tasks_;
};

void warn_of_contradictions(const Replay& replay, const Scheduler& scheduler, Warnings& warnings);

}  // namespace kreel::analyzer
