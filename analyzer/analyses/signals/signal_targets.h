// The kernel identifies a signal's target only by its tid. This class finds that thread's process, if the
// trace shows it.
#pragma once

#include "analyzer/models/scheduler/live_tasks.h"
#include "analyzer/replay/replay.h"

namespace kreel::analyzer {

class SignalTargets {
 public:
  // Subscribes to the notes about tasks.
  explicit SignalTargets(Replay& replay);

  void learn(const Task& task);
  // The process of the thread that had this tid at that time. Pid::unknown if the trace has not shown it.
  Pid process_of(Tid tid, Time time) const;
  // Whether the task or one of its ancestors is a target of the recording. True if there was no target.
  bool is_in_scope(const Task& task) const { return family_.is_in_scope(task); }

 private:
  struct Thread {
    Pid pid;
    Time birth;
  };

  LiveTasks family_;
  absl::flat_hash_map<Tid, Thread> threads_;  // the latest thread with each tid
};

}  // namespace kreel::analyzer
