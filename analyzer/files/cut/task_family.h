// The tasks that a cut by --pid, --comm or --cgroup keeps. As in a recording's scope, they include later
// children.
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
    const bool is_in_cgroup = cgroups_.empty() || (task.cgroup != nullptr && cgroups_.match(*task.cgroup));
    return has_all_tasks() || (is_in_cgroup && (pids_.contains(task.pid) || tids_.contains(task.tid)));
  }
  // Whether one of these tasks was in a cgroup below this one.
  bool has_cgroup_below(std::string_view path) const;
  // Restricts the scope to these tasks.
  void narrow(Scope& scope) const;

 private:
  CgroupPatterns cgroups_;
  std::set<std::string, std::less<>> paths_;  // of their cgroups
  std::set<Pid> pids_;
  std::set<Tid> tids_;
};

}  // namespace kreel::analyzer
