// Writes scheduling as ftrace's sched_switch and sched_waking events. They are rebuilt from the scheduler's
// slices, because with copied events Perfetto would show a task still running across lost or unselected
// events. Perfetto cannot show that a CPU's state is unknown, so a made-up thread runs at those times.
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
  // The fields of a CPU's latest sched_switch that a slice does not have.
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
    Runner runner;                         // switched in, but not yet switched out, in the output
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
