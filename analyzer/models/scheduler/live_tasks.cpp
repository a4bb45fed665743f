#include "analyzer/models/scheduler/live_tasks.h"

#include "format/model/cgroup.h"
#include "format/model/scope_children.h"

namespace kreel::analyzer {

LiveTasks::LiveTasks(const TraceInfo& info)
    : pids_(info.scope.pids.begin(), info.scope.pids.end()),
      tids_(info.scope.tids.begin(), info.scope.tids.end()),
      cgroup_(pids_.empty() && tids_.empty() ? info.settings.get(kScopeCgroupSetting).value_or("") : ""),
      recorder_(info.recorder_pid),
      in_namespace_(info.pid_namespace != 0),
      // A trace of kreel 1.0 does not say which tasks are in its target cgroup, so all count as in scope.
      all_in_scope_(pids_.empty() && tids_.empty() && cgroup_.empty()) {
  for (const Pid pid : earlier_children(info)) pids_.insert(pid);
}

// A task whose cgroup is not known may be in the target, unless it is the idle task.
bool LiveTasks::is_in_scope(const Task& task) const {
  if (cgroup_.empty()) return all_in_scope_ || is_in_scope(task.pid, task.tid);
  return task.cgroup != nullptr ? is_within_cgroup(task.cgroup->path(), cgroup_) : task.tid != Tid::idle;
}

LiveTask& LiveTasks::add(Tid key, Comm comm) {
  LiveTask& live = tasks_[key];
  live = {};
  live.span.task = {.tid = key, .comm = comm};
  live.span.serial = TaskSerial{++serials_};
  live.span.in_scope = all_in_scope_ || (!in_namespace_ && is_in_scope(Pid{raw(key)}, key));
  return live;
}

LiveTask* LiveTasks::look_up(Tid key) {
  const auto found = tasks_.find(key);
  if (found == tasks_.end()) return nullptr;
  recent_of(key) = {key, &found->second};
  return &found->second;
}

void LiveTasks::erase(Tid key) {
  recent_of(key) = {};
  const auto found = tasks_.find(key);
  if (found == tasks_.end()) return;
  const auto link = keys_.find(found->second.span.task.tid);
  if (link != keys_.end() && link->second == key) keys_.erase(link);
  tasks_.erase(found);
}

Tid LiveTasks::key_of(const Task& task) const {
  if (!in_namespace_) return task.tid;
  const auto link = keys_.find(task.tid);
  return link != keys_.end() ? link->second : Tid{~raw(task.tid)};
}

void LiveTasks::note_fork(const Event& start) {
  const Task& child = *start.task;
  const Pid parent_pid{static_cast<int32_t>(start.record.values[0])};
  const Tid parent_tid{static_cast<int32_t>(start.record.values[1])};
  keys_.erase(child.tid);
  if (all_in_scope_ || !cgroup_.empty()) return;
  const bool is_process = raw(child.pid) == raw(child.tid);
  if (is_process && is_in_scope(parent_pid, parent_tid)) {
    pids_.insert(child.pid);
  } else if (tids_.contains(parent_tid)) {
    tids_.insert(child.tid);
  } else if (parent_pid != recorder_) {
    // The id may be reused from a task that was in scope.
    if (is_process) pids_.erase(child.pid);
    tids_.erase(child.tid);
  }
}

}  // namespace kreel::analyzer
