// The tasks that a cut by --pid or --comm keeps. As in a recording's scope, they include later children.
#pragma once

#include <set>

#include "analyzer/replay/selection.h"
#include "format/model/trace_info.h"

namespace kreel::analyzer {

class TaskFamily {
 public:
  // Reads the whole file if the selection names any task. Throws Error if none of them is in the trace.
  TaskFamily(const TraceReader& trace, const Selection& selection);

  bool has_all_tasks() const { return pids_.empty() && tids_.empty(); }
  bool has(const Task& task) const {
    return has_all_tasks() || pids_.contains(task.pid) || tids_.contains(task.tid);
  }
  // Restricts the scope to these tasks.
  void narrow(Scope& scope) const;

 private:
  std::set<Pid> pids_;
  std::set<Tid> tids_;
};

}  // namespace kreel::analyzer
