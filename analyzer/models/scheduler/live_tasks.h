// The tasks that the scheduler model follows, by the tids that tracepoints give them.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include "analyzer/models/scheduler/task_span.h"
#include "format/model/event.h"
#include "format/model/trace_info.h"

namespace kreel::analyzer {

struct LiveTask {
  TaskSpan span;
  // For a sleep that may have ended unseen, the last time that it was certain. A later note may extend it.
  Time proven_until = kEndOfTime;
  std::optional<uint64_t> switches;  // its context switches, as /proc would count them now
  bool woken_early = false;          // woken while still on its CPU; span.waker says by what
  bool is_unstarted = false;         // forked, and not yet woken
  bool has_exited = false;           // after its exit note, a task is still switched out once
  Waker long_waker;                  // who ended its latest long sleep at a lower level of detail
};

class LiveTasks {
 public:
  explicit LiveTasks(const TraceInfo& info);

  LiveTask* find(Tid key) {
    const Recent& recent = recent_of(key);
    return recent.key == key && recent.live != nullptr ? recent.live : look_up(key);
  }
  // Replaces any task that had the key.
  LiveTask& add(Tid key, Comm comm);
  void erase(Tid key);
  auto& all() { return tasks_; }

  // Samples and notes use tids of the recorder's pid namespace, while tracepoint fields use the initial one.
  // Until a task has been seen with both tids, its notes go under a separate, negative key.
  bool is_in_namespace() const { return in_namespace_; }
  Tid key_of(const Task& task) const;
  static bool is_for_notes_only(Tid key) { return raw(key) < 0; }
  void link(Tid key, const Task& task) { keys_[task.tid] = key; }

  void identify(LiveTask& live, const Task& task) const {
    if (live.span.task == task && task.pid != Pid::unknown) return;
    live.span.task = task;
    if (!all_in_scope_) live.span.in_scope = is_in_scope(task);
  }
  // Whether the task is a target of the recording, or descends from one. True if there was no target.
  bool is_in_scope(const Task& task) const;
  bool has_target() const { return !all_in_scope_; }
  // Takes a Note::task_start. A child is in the recording's scope if its parent is.
  void note_fork(const Event& start);

 private:
  // A cache indexed by the tid's low bits. Tids lie close together, so nearly every lookup avoids hashing.
  struct Recent {
    Tid key{};
    LiveTask* live = nullptr;
  };
  Recent& recent_of(Tid key) { return recent_[static_cast<uint32_t>(key) % recent_.size()]; }
  LiveTask* look_up(Tid key);

  bool is_in_scope(Pid pid, Tid tid) const { return pids_.contains(pid) || tids_.contains(tid); }

  absl::node_hash_map<Tid, LiveTask> tasks_;
  std::array<Recent, 16384> recent_{};
  absl::flat_hash_map<Tid, Tid> keys_;
  absl::flat_hash_set<Pid> pids_;
  absl::flat_hash_set<Tid> tids_;
  std::string cgroup_;  // the target, if that is a cgroup
  uint64_t serials_ = 0;
  Pid recorder_;
  bool in_namespace_;
  bool all_in_scope_;
};

}  // namespace kreel::analyzer
