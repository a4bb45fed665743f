// The kernel names a signal's target by one thread's id. This knows the thread's process, where the trace
// does.
#pragma once

#include "analyzer/models/scheduler/live_tasks.h"
#include "analyzer/replay/replay.h"

namespace kreel::analyzer {

class SignalTargets {
 public:
  // Subscribes to the notes about tasks.
  explicit SignalTargets(Replay& replay);

  void learn(const Task& task);
  // Of the thread that had this id at that time. Pid::unknown if the trace has not shown it.
  Pid process_of(Tid tid, Time time) const;
  // Whether the recording was aimed at the task or at an ancestor, or at nobody in particular.
  bool is_in_scope(const Task& task) const;

 private:
  struct Thread {
    Pid pid;
    Time birth;
  };

  LiveTasks family_;
  absl::flat_hash_map<Tid, Thread> threads_;  // the latest with each id
};

}  // namespace kreel::analyzer
