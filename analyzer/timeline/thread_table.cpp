#include "analyzer/timeline/thread_table.h"

#include "format/base/printable.h"
#include "format/base/units.h"

namespace kreel::analyzer::timeline {

ThreadId ThreadTable::note(const Task& task, Time time) {
  if (raw(task.tid) <= 0) return ThreadId::none;
  const ThreadId known = find(task.tid, time);
  if (known != ThreadId::none && task.birth <= (*this)[known].task.birth) {
    Task& kept = (*this)[known].task;
    if (task.pid != Pid::unknown) kept.pid = task.pid;
    if (task.comm != Comm()) kept.comm = task.comm;
    if (task.cgroup != nullptr) kept.cgroup = task.cgroup;
    return known;
  }
  if (threads_.size() == kMostThreads) return ThreadId::none;
  ThreadId& latest = latest_.try_emplace(task.tid, ThreadId::none).first->second;
  threads_.push_back({.task = task, .earlier = latest});
  return latest = ThreadId{static_cast<uint32_t>(threads_.size() - 1)};
}

ThreadId ThreadTable::find(Tid tid, Time time) const {
  const auto found = latest_.find(tid);
  if (found == latest_.end()) return ThreadId::none;
  ThreadId id = found->second;
  while ((*this)[id].task.birth > time && (*this)[id].earlier != ThreadId::none) id = (*this)[id].earlier;
  return id;
}

std::string ThreadTable::describe_on_cpu(Duration time, Duration sampled) const {
  return (sampled > Duration{} ? "about "
          : has_unseen_runs_   ? "at least "
                               : "") +
         format_duration(time + sampled) + " on a CPU";
}

std::string task_name(const Task& task) {
  if (task.tid == Tid::idle) return "idle";
  return task.comm == Comm() ? "unnamed" : printable(task.comm.view());
}

std::string task_label(const Task& task) {
  return raw(task.tid) > 0 ? task_name(task) + " " + std::to_string(raw(task.tid)) : task_name(task);
}

}  // namespace kreel::analyzer::timeline
