#pragma once

#include <absl/container/flat_hash_set.h>

#include "format/file/write/trace_writer.h"
#include "format/system/process/process_table.h"
#include "recorder/machine/kernel_symbols.h"
#include "recorder/sources/drain/process_sweep.h"

namespace kreel::recorder {

// A task that stays blocked causes no events, so this scans /proc and writes task_state notes. The first scan
// covers every task. Later ones cover the tasks that are in state D, or were in the previous scan.
class TaskStates {
 public:
  // `pids` is empty if all tasks are watched.
  TaskStates(std::vector<Pid> pids, Worker& worker, ProcessTable& processes, KernelSymbols& symbols,
             TraceWriter& writer);

  // Scans in each new segment, so that every segment shows the hung tasks, and periodically within one.
  void look_if_due(Time now, uint32_t segment);
  // Starts a scan, unless one is under way.
  void look(Time now);
  bool is_looking() const { return looking_since_.has_value(); }
  // A lower bound on the times of notes still to be written. A scan that hangs for 2 s is disregarded.
  Time earliest(Time now) const;

 private:
  void write(const ThreadStatus& thread);
  StackRef intern_stack(const std::vector<std::string>& frames);

  std::vector<Pid> pids_;
  Worker& worker_;
  ProcessTable& processes_;
  KernelSymbols& symbols_;
  TraceWriter& writer_;

  std::optional<Time> looking_since_;
  std::optional<Time> last_look_;
  Duration cost_{};
  uint32_t segment_ = 0;
  absl::flat_hash_set<Tid> blocked_;
  absl::flat_hash_map<std::string, std::optional<uint64_t>> addresses_;  // of frames, during one scan
};

}  // namespace kreel::recorder
