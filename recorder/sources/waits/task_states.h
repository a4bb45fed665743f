#pragma once

#include <absl/container/flat_hash_map.h>

#include "format/system/process/process_table.h"
#include "recorder/sources/allowance.h"
#include "recorder/sources/drain/process_sweep.h"
#include "recorder/sources/waits/proc_stacks.h"

namespace kreel::recorder {

// A task that stays blocked causes no events, so this scans /proc and writes task_state notes. The first scan
// covers every task. Later ones cover the tasks that are in state D, or were in the previous scan.
class TaskStates {
 public:
  struct Options {
    std::vector<Pid> pids;  // empty if all tasks are watched
    Allowance share;        // for the periodic scans
    // Called for each task in state D. It is stuck if it has not run since the previous scan.
    std::function<void(const Task&, bool is_stuck)> on_blocked;
  };

  TaskStates(Options options, Worker& worker, ProcessTable& processes, KernelSymbols& symbols,
             TraceWriter& writer);

  // Scans in each new segment, so that every segment shows the hung tasks, and periodically within one.
  void look_if_due(Time now, uint32_t segment);
  // Starts a scan that makes no pauses, unless one is reading now.
  void look(Time now) { start(now, false); }
  bool is_looking() const { return looking_since_.has_value(); }
  bool has_looked() const { return has_looked_; }
  // A lower bound on the times of notes still to be written. A scan that hangs for 2 s is disregarded.
  Time earliest(Time now) const;

 private:
  void start(Time now, bool is_paced);
  void pace(Duration cpu_time, ProcessSweep::Resume resume);
  void rest(Duration cpu_time);
  void write(const ThreadStatus& thread);

  const Options options_;
  Worker& worker_;
  ProcessTable& processes_;
  TraceWriter& writer_;
  ProcStacks stacks_;

  std::optional<Time> looking_since_;
  bool has_looked_ = false;
  Time resting_since_{};
  Duration rest_{};              // pays for the reading before it
  Duration paid_{};              // the CPU time of this scan that earlier rests have paid for
  ProcessSweep::Resume resume_;  // set while a scan is paused
  uint32_t segment_ = 0;
  // The tasks in state D with their counts of switches: in the last whole scan, and in this one.
  absl::flat_hash_map<Tid, uint64_t> blocked_, newly_blocked_;
};

}  // namespace kreel::recorder
