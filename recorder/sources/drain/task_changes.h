#pragma once

#include <absl/container/flat_hash_set.h>

#include "format/system/process/task_change.h"
#include "recorder/sources/drain/task_seeder.h"

namespace kreel::recorder {

// Collects the side-band records of tasks and mappings from all CPUs, adds or corrects what they omit or
// misreport, and applies them in time order.
class TaskChanges {
 public:
  struct Options {
    bool keeps_mappings = false;
    bool sees_all_tasks = false;
    MappingListener on_mapping;
    TaskListener on_task;  // called for a new task
    // Called when the kernel has detached the events of a task.
    std::function<void(Time, Pid)> on_detach;
  };

  TaskChanges(ProcessTable& processes, TaskCgroups& cgroups, TraceWriter& writer, Options options);

  void add(TaskChange change);
  // Takes a sample of plan_cgroup_moves().
  void add_move(ByteSpan record) { moves_.push_back(cgroups_.parse_move(record)); }
  void note_lost_records() { without_program_.clear(); }
  // Applies changes up to `until`. Later ones wait, as they may depend on another CPU's unread record.
  void apply(Time until);

 private:
  void read_build_ids(std::span<TaskChange> changes);
  void apply(const TaskChange& change);
  void apply_moves(Time until);

  ProcessTable& processes_;
  TaskCgroups& cgroups_;
  TraceWriter& writer_;
  const Options options_;
  const bool knows_kernel_threads_;
  std::vector<TaskChange> changes_;
  std::deque<TaskCgroups::Move> moves_;
  absl::flat_hash_set<Tid> without_program_;  // have run exec, and mapped nothing since

  const std::shared_ptr<BuildIds> build_ids_ = std::make_shared<BuildIds>();
  Errands errands_;
  Time waited_until_{};  // rate limit: when the time spent waiting for files is paid off
  absl::flat_hash_map<uint64_t, Time> slow_devices_;  // each with the time until which its files are skipped
};

}  // namespace kreel::recorder
