// kreel's central rule is that nothing pairs across a gap: an event before a gap and one after it may belong
// to different operations, whose other halves were lost. Every model that relates one event to another uses
// this class to keep the rule. At a gap the model drops its open operations, and while hides() is true it
// starts none.
#pragma once

#include "analyzer/replay/replay.h"

namespace kreel::analyzer {

// Tracks the time until which events may be missing, on each CPU and on the machine as a whole.
class BlindSpots {
 public:
  using Test = std::function<bool(const Gap&)>;

  // Follows the gaps that can lose events of these types; null types are ignored. `on_gap` is called at the
  // beginning of each gap, before it is added here. This object must not move afterwards.
  void watch(Replay& replay, std::vector<const EventType*> types, Replay::GapHandler on_gap = nullptr);
  // The same for the gaps that pass a test.
  void watch_if(Replay& replay, Test matters, Replay::GapHandler on_gap = nullptr);
  void add(const Gap& gap);
  // For a trace that leaves out some CPUs from start to end.
  void hide_machine() { anywhere_ = kEndOfTime; }

  // For things that move between CPUs, such as tasks. A gap on any CPU counts, unless that CPU was offline.
  Time until() const { return anywhere_; }
  bool hides(Time time) const { return time <= anywhere_; }
  static bool hides_machine(const Gap& gap) {
    return gap.reason != GapReason::offline || gap.cpu == Cpu::none;
  }

  // For things that stay on one CPU, such as interrupt handlers.
  Time until(Cpu cpu) const {
    return raw(cpu) < on_cpu_.size() ? std::max(on_cpu_[raw(cpu)], everywhere_) : everywhere_;
  }
  bool hides(Cpu cpu, Time time) const { return time <= latest_ && time <= until(cpu); }
  static bool hides_cpu(const Gap& gap, Cpu cpu) { return gap.cpu == Cpu::none || gap.cpu == cpu; }
  // The CPUs below `count` that the gap affects.
  static std::vector<Cpu> hidden_cpus(const Gap& gap, size_t count);

  // The end of the last gap of any kind.
  Time latest() const { return latest_; }

 private:
  Time anywhere_ = Time::min();
  Time everywhere_ = Time::min();
  Time latest_ = Time::min();
  std::vector<Time> on_cpu_;
};

}  // namespace kreel::analyzer
