// The tasks that a cut by --pid or --comm keeps. As in a recording's scope, they include later children.
#pragma once

#include <set>

#include "analyzer/replay/selection.h"
#include "format/model/trace_info.h"

namespace kreel::analyzer {

class TaskFamily {
 public:
  // Reads the whole file, unless the selection names no task. Throws an Error if it has none of them.
  TaskFamily(const TraceReader& trace, const Selection& selection);

  bool is_everybody() const { return pids_.empty() && tids_.empty(); }
  bool has(const Task& task) const {
    return is_everybody() || pids_.contains(task.pid) || tids_.contains(task.tid);
  }
  // Makes the scope name these tasks.
  void narrow(Scope& scope) const;

 private:
  std::set<Pid> pids_;
  std::set<Tid> tids_;
};

}  // namespace kreel::analyzer
