// Finds CPUs that take interrupts but do not schedule.
//
// Samples alone cannot tell such a CPU from a healthy one that is busy in the kernel. The proof is that the
// scheduler waits for the CPU (need_resched is set, or the watchdog's thread is awake) while every sample
// shows the same task in the kernel. The samples before that wait then show when the lockup began.
#pragma once

#include <deque>

#include "analyzer/analyses/lockup/cpu_sample.h"
#include "analyzer/analyses/lockup/lockup.h"
#include "analyzer/analyses/lockup/lockup_sources.h"
#include "analyzer/models/pairing/blind_spots.h"
#include "format/model/event.h"

namespace kreel::analyzer {

class SoftLockups {
 public:
  SoftLockups(Replay& replay, const LockupSources& sources, Duration threshold, LockupList& found);

  void on_sample(const CpuSample& sample);
  // The sample that follows on this CPU was taken with need_resched set.
  void on_need_resched(Cpu cpu) { state_of(cpus_, cpu).need_resched = true; }
  // The watchdog's thread on `cpu` is being woken. Call this only if switches to that thread are recorded.
  void on_watchdog_due(Cpu cpu, const Event& event, StackId stack);
  void on_switch(const Event& event);

  void add_ongoing(std::vector<Lockup>& out, Time now) const;

 private:
  struct PastSample {
    Time time;
    StackId site;
  };
  struct CpuState {
    bool need_resched = false;
    std::optional<Task> task;
    bool has_exited = false;              // `task` has, since its latest sample
    std::deque<PastSample> past_samples;  // the latest since `task` was seen to enter the kernel
    bool saw_entry = false;               // if false, it may have entered before the first of them

    std::optional<Time> wanted_since;  // when the scheduler began to wait for this CPU
    bool thread_waits = false;         // the watchdog's thread is awake, so only a switch ends the wait
    Time last_sign{};                  // the latest sign, during the wait, that the CPU was running
    uint64_t signs = 0;
    StackTally stacks;
  };

  void on_exit(Tid tid);
  void on_gap(const Gap& gap);
  void end_wait(Cpu cpu, Time end);
  void end_run(Cpu cpu, Time end);
  std::optional<Lockup> judge(Cpu cpu, Time end) const;
  static Time find_start(const CpuState& state);

  const LockupSources& sources_;
  Duration threshold_;
  LockupList& found_;
  BlindSpots blind_;
  BlindSpots without_switches_;
  std::vector<CpuState> cpus_;
};

}  // namespace kreel::analyzer
