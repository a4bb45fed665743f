// Scheduling as ftrace's sched_switch and sched_waking. They are made from the scheduler's slices, and not
// copied: Perfetto would take a task to run on through lost events, and through those that a selection drops.
// It has no word for a CPU of which nothing is known, so there a made-up thread runs.
#pragma once

#include "analyzer/files/perfetto/tracks.h"
#include "analyzer/query/rows/slices.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer::perfetto {

class Schedule {
 public:
  // Subscribes. `switches` is SchedEvents::switches.
  Schedule(Replay& replay, const EventType& switches, PacketStream& stream, Tracks& tracks);

  // After the replay. Returns warnings.
  Warnings finish();

 private:
  // One side of a switch. The default is the idle task, which also stands in for unselected tasks.
  struct Runner {
    Task task{.tid = Tid::idle, .comm = Comm("swapper")};
    int32_t priority = 120;
    int64_t end_state = 0;
  };
  // What a slice does not say, from a CPU's latest switch.
  struct LastSwitch {
    Time time = Time::min();
    int64_t prev_state = 0;
    int32_t prev_priority = 0;
    int32_t next_priority = 0;
  };
  struct InterruptWakeup {
    Time time;
    Task task;
    Cpu target;
    uint32_t flags;
  };
  struct CpuState {
    LastSwitch last_switch;
    Runner runner;                         // whose switch in has been written, and whose switch out has not
    Time known_until = Time::min();        // the end of the latest slice
    std::string events;                    // of the next bundle
    std::vector<InterruptWakeup> wakeups;  // likewise
    Time first_switch = Time::max();
  };

  void add(const TaskSpan& span);
  void add_run(const TaskSpan& span);
  void add_wakeup(const TaskSpan& span);
  void fill_with_unknown(Cpu cpu, Time until);
  void switch_to(CpuState& cpu, Time time, const Runner& next);
  void write_switch(CpuState& cpu, Time time, const Runner& prev, const Runner& next);
  template <typename Fill>
  void write_event(CpuState& cpu, Time time, Tid tid, Fill fill);
  static void write_wakeups(Message& bundle, std::vector<InterruptWakeup> wakeups);
  void write_bundles();

  const Replay& replay_;
  const Selection& selection_;
  const EventType& switches_;
  PacketStream& stream_;
  Tracks& tracks_;
  std::map<Cpu, CpuState> cpus_;
  size_t bundled_bytes_ = 0;
  std::optional<Slices> slices_;
};

}  // namespace kreel::analyzer::perfetto
