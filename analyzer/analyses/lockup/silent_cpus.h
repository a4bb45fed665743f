// Finds CPUs that take no interrupts: a timer that should tick steadily falls silent.
//
// The late interrupt comes as soon as interrupts are on again, so its stack is the culprit's. A virtual CPU
// that its host did not run is silent too, and then the interrupt lands anywhere. Silences that end where
// interrupts were never off are therefore kept apart, as pauses, and show how noisy the host is.
#pragma once

#include "analyzer/analyses/lockup/cpu_sample.h"
#include "analyzer/analyses/lockup/lockup.h"
#include "analyzer/analyses/lockup/lockup_sources.h"
#include "analyzer/models/pairing/blind_spots.h"

namespace kreel::analyzer {

class SilentCpus {
 public:
  SilentCpus(Replay& replay, const LockupSources& sources, Duration threshold, LockupList& found,
             LockupList& pauses);

  // A sample of the clock or, in a trace without one, the watchdog's timer.
  void on_pulse(const CpuSample& sample);
  void on_nmi(const CpuSample& sample);
  // The task is the one that runs from now on. It is known only if every switch is recorded.
  void on_switch(Cpu cpu, Time time, Tid next = Tid::unknown, std::string_view name = {});

  // Those that have been silent for `margin` or more, which covers events that are yet to arrive.
  void add_ongoing(std::vector<Lockup>& out, Time now, Duration margin) const;
  // Of any length, also below the threshold.
  Duration longest_pause() const { return longest_pause_; }

 private:
  struct CpuState {
    std::optional<Time> due;  // the next pulse; nothing until the CPU has given one
    Time switched{};
    std::optional<Task> running;
    StackTally nmi_stacks;  // since the pulse was due
    Time first_nmi{};
    Time last_nmi{};
  };

  void on_gap(const Gap& gap);
  void judge(const CpuState& state, const CpuSample& late);
  Lockup describe(const CpuState& state, Cpu cpu, Time end) const;
  // Why the sample cannot be the end of a stretch with interrupts off. Empty if it can.
  std::string_view alibi(const CpuSample& late, Duration silence) const;

  Replay& replay_;
  const LockupSources& sources_;
  Duration threshold_;
  LockupList& found_;
  LockupList& pauses_;
  BlindSpots blind_;
  std::vector<CpuState> cpus_;
  std::vector<uint32_t> on_time_;  // by site: samples that came when due
  Duration longest_pause_{};
};

}  // namespace kreel::analyzer
