#pragma once

#include "format/system/process/process_table.h"
#include "recorder/machine/tracefs.h"
#include "recorder/sources/events/event_plan.h"
#include "recorder/sources/extension.h"
#include "recorder/threads/errands.h"

namespace kreel::recorder {

// The tracepoint that reports a task's move to another cgroup, as EventSet's `task_event`. Nothing if it
// cannot be used, and then moves are noticed only at the next exec.
std::optional<PlannedEvent> plan_cgroup_moves(Tracefs& tracefs);

// Keeps the cgroups of the process table's tasks up to date.
//
// A child inherits its parent's cgroup, and a tracepoint reports moves. But clone3 can put a child into
// another cgroup without a move, as systemd does, so /proc is also read at each exec. That read takes a lock
// in the kernel which may be held for long, so it is done on another thread, with a timeout.
class TaskCgroups {
 public:
  struct Move {
    Time time;
    Tid tid;
    uint64_t hierarchy;
    std::string path;
  };

  // `moves` is from plan_cgroup_moves, and must outlive this. `for_perf` is as in choose_cgroup.
  TaskCgroups(ProcessTable& table, const std::optional<PlannedEvent>& moves, bool for_perf,
              TaskListener on_change);

  // Whether /proc gives cgroups promptly at the moment.
  bool can_read();
  // Puts a task into the cgroup that `text`, its file `cgroup` in /proc, gave at `time`.
  void place(Time time, Tid tid, std::string_view text);
  Move parse_move(ByteSpan record) const;
  void on_move(const Move& move);
  void on_exec(Time time, Pid pid, Tid tid);

 private:
  bool run_errand(std::function<void()> job, Time& skip_until);
  const Cgroup* find_or_add(const std::string& path);

  ProcessTable& table_;
  const PlannedEvent* const moves_;
  const bool for_perf_;
  const TaskListener on_change_;
  const bool has_proc_;
  const bool sees_whole_paths_;  // a cgroup namespace would shorten those of /proc, but not the tracepoint's
  Errands errands_;
  // These are separate because a container's name can be read even while reads of /proc are blocked.
  Time skip_proc_until_{};
  Time skip_names_until_{};
};

// The text of a thread's file `cgroup`, or "". It may block.
std::string read_cgroups(Pid pid, Tid tid);

}  // namespace kreel::recorder
