#include "analyzer/analyses/signals/signal_targets.h"

namespace kreel::analyzer {

SignalTargets::SignalTargets(Replay& replay) : family_(replay.info()) {
  replay.on(Note::task_start, [this](const Event& event) { family_.note_fork(event); });
  for (const Note note : {Note::task_start, Note::task_exec, Note::task_exit, Note::task_state})
    replay.on(note, [this](const Event& event) { learn(*event.task); });
}

void SignalTargets::learn(const Task& task) {
  constexpr int32_t kMostTids = 1 << 22;  // the kernel's own limit
  // In a pid namespace, the ids of tasks differ from the ids in the signal event's fields.
  if (family_.is_in_namespace() || raw(task.tid) <= 0 || raw(task.tid) > kMostTids) return;
  if (task.pid != Pid::unknown) threads_[task.tid] = {task.pid, task.birth};
}

Pid SignalTargets::process_of(Tid tid, Time time) const {
  const auto found = threads_.find(tid);
  return found != threads_.end() && found->second.birth <= time ? found->second.pid : Pid::unknown;
}

}  // namespace kreel::analyzer
