#pragma once

#include <absl/container/flat_hash_set.h>

#include "format/system/process/task_change.h"
#include "recorder/sources/drain/task_seeder.h"

namespace kreel::recorder {

// Takes the side band's records of tasks and mappings from all CPUs, makes up for what they leave out or
// misstate, and applies them in time order.
class TaskChanges {
 public:
  struct Options {
    bool keeps_mappings = false;
    bool sees_all_tasks = false;
    MappingListener on_mapping;
    // The kernel has taken from a task the events that were tied to it.
    std::function<void(Time, Pid)> on_detach;
  };

  TaskChanges(ProcessTable& processes, TraceWriter& writer, Options options);

  void add(TaskChange change);
  void note_lost_records() { without_program_.clear(); }
  // A later change may depend on one that reached another CPU's ring just after that was read, so it waits.
  void apply(Time until);

 private:
  void read_build_ids(std::span<TaskChange> changes);
  void apply(const TaskChange& change);

  ProcessTable& processes_;
  TraceWriter& writer_;
  const Options options_;
  const bool knows_kernel_threads_;
  std::vector<TaskChange> changes_;
  absl::flat_hash_set<Tid> without_program_;  // have run exec, and mapped nothing since

  const std::shared_ptr<BuildIds> build_ids_ = std::make_shared<BuildIds>();
  Errands errands_;
  Time waited_until_{};  // as if all the waiting for files had been spread out at the allowed rate
  absl::flat_hash_map<uint64_t, Time> slow_devices_;  // and until when they are not asked
};

}  // namespace kreel::recorder
