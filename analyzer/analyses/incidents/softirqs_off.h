#pragma once

#include "analyzer/analyses/incidents/episode.h"

namespace kreel::analyzer {

// Finds long times in which a CPU ran with softirqs off, which holds up its timers and its network traffic.
//
// The timer behind each CPU sample is recorded with the flags of the code that it interrupts. A stretch is a
// run of samples that all have softirqs off, in one task, and mostly under one caller.
class SoftirqsOff {
 public:
  explicit SoftirqsOff(Replay& replay);
  void find(const Scene& scene, std::vector<Finding>& findings) const;

 private:
  struct Stretch {
    TimeRange range{Time{}, Time{}};
    Cpu cpu = Cpu::none;
    Task task;
    StackId stack = StackId::none;
    uint64_t samples = 0;
    uint64_t alike = 0;  // how many had the caller of the first
  };
  struct OfCpu {
    Time flagged{};
    Stretch stretch;
  };

  void on_sample(const Event& event, Duration period);
  void close(Stretch& stretch);

  Replay& replay_;
  std::map<Cpu, OfCpu> cpus_;
  std::vector<Stretch> stretches_;
};

}  // namespace kreel::analyzer
