#include "analyzer/files/cut/task_family.h"

#include <algorithm>

#include "analyzer/replay/replay.h"
#include "format/base/error.h"
#include "format/model/scope_children.h"

namespace kreel::analyzer {

TaskFamily::TaskFamily(const TraceReader& trace, const Selection& selection) : cgroups_(selection.cgroups) {
  if (!selection.restricts_tasks()) return;
  // The parents of children born before the trace are unknown, so keep those only if all pids are kept.
  const Scope& scope = trace.info().scope;
  const auto is_selected = [&](Pid pid) { return std::ranges::count(selection.pids, pid) > 0; };
  if (!selection.pids.empty() && selection.comms.empty() && scope.tids.empty() &&
      std::ranges::all_of(scope.pids, is_selected)) {
    for (const Pid pid : earlier_children(trace.info())) pids_.insert(pid);
  }
  Replay replay(trace, {});
  replay.on(Note::task_start, [this](const Event& event) {
    const Pid parent_pid{static_cast<int32_t>(event.record.values[0])};
    const Tid parent_tid{static_cast<int32_t>(event.record.values[1])};
    if (!pids_.contains(parent_pid) && !tids_.contains(parent_tid)) return;
    if (raw(event.task->pid) == raw(event.task->tid)) {
      pids_.insert(event.task->pid);
    } else if (!pids_.contains(event.task->pid)) {
      tids_.insert(event.task->tid);
    }
  });
  Task last;
  const auto look = [&](const Event& event) {
    const Task& task = *event.task;
    if (std::exchange(last, task) == task || task.tid == Tid::unknown || !selection.has_task(task)) return;
    if (task.cgroup != nullptr) paths_.insert(task.cgroup->path());
    if (selection.comms.empty() && is_selected(task.pid)) {
      pids_.insert(task.pid);
    } else {
      tids_.insert(task.tid);
    }
  };
  for (const EventType& type : trace.info().types) replay.on(type, look, Edges::include);
  replay.run();
  if (has_all_tasks())
    throw Error(trace.name() + " has no event of the tasks that you named; 'kreel trace' lists its events");
}

bool TaskFamily::has_cgroup_below(std::string_view path) const {
  const auto next = paths_.lower_bound(std::string(path) + "/");
  return next != paths_.end() && is_within_cgroup(*next, path);
}

void TaskFamily::narrow(Scope& scope) const {
  if (has_all_tasks()) return;
  scope.pids.assign(pids_.begin(), pids_.end());
  scope.tids.assign(tids_.begin(), tids_.end());
}

}  // namespace kreel::analyzer
