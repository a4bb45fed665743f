// Finds CPUs that take no interrupts. Each CPU has a regular timer event, its heartbeat. The time by which a
// heartbeat is late is called a silence.
//
// The late interrupt arrives as soon as interrupts are enabled, so its stack shows the code that disabled
// them. A virtual CPU that its host paused is also silent, but its interrupt can land in any code. So
// silences that end where interrupts were never off are listed as pauses, which show how noisy the host is.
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

  // A heartbeat is a cpu-clock sample or, in a trace without those, the watchdog's timer.
  void on_heartbeat(const CpuSample& sample);
  void on_nmi(const CpuSample& sample);
  // `next` and `name` identify the task that runs from now on. They are unknown if switches are filtered.
  void on_switch(Cpu cpu, Time time, Tid next = Tid::unknown, std::string_view name = {});

  // Adds the CPUs that have been silent for at least `margin`, which allows for events still on their way.
  void add_ongoing(std::vector<Lockup>& out, Time now, Duration margin) const;
  // Includes pauses below the threshold.
  Duration longest_pause() const { return longest_pause_; }

 private:
  struct CpuState {
    std::optional<Time> due;  // the time of the next heartbeat; empty until the first one
    Time switched{};
    std::optional<Task> running;
    StackTally nmi_stacks;  // sampled since the heartbeat was due
    Time first_nmi{};
    Time last_nmi{};
  };

  void on_gap(const Gap& gap);
  void judge(const CpuState& state, const CpuSample& late);
  Lockup describe(const CpuState& state, Cpu cpu, Time end) const;
  // Why the sample cannot be the end of a period with interrupts off. Empty if it can be.
  std::string_view pause_reason(const CpuSample& late, Duration silence) const;

  Replay& replay_;
  const LockupSources& sources_;
  Duration threshold_;
  LockupList& found_;
  LockupList& pauses_;
  BlindSpots blind_;
  std::vector<CpuState> cpus_;
  std::vector<uint32_t> on_time_;  // by CpuSample::site: the number of samples that arrived on time
  Duration longest_pause_{};
};

}  // namespace kreel::analyzer
