#pragma once

#include <map>

#include "format/model/count_notes.h"
#include "recorder/perf/perf_event.h"
#include "recorder/sources/perf_counters/count_plan.h"

namespace kreel::recorder {

// The open counting events of a recording. Any call can wait for a CPU that is locked up.
class CountSet {
 public:
  // All events start disabled. The kernel enables those of a command at its exec.
  CountSet(std::vector<CountedEvent> events, const Target& target);

  void enable();

  struct Reading {
    size_t event;  // its position in `events`
    CountReading counted;
  };
  // The counts since the previous call, for each event and CPU. The caller must set each reading's `span`.
  std::vector<Reading> read();
  size_t readings_per_round() const { return tallies_.size(); }

 private:
  // One event on one CPU, or on any.
  struct Tally {
    size_t event;
    Cpu cpu;
    std::vector<PerfEvent> open;  // one for each followed thread, or one for the CPU, or none while offline
    PerfCount reported;
  };

  void open_threads(std::span<const Target::Thread> threads, const Target& target);
  void open_cpus(const Target& target);
  void open(Tally& tally, std::optional<Target::Thread> thread) const;
  CountReading take(Tally& tally) const;
  bool serves(size_t event, Cpu cpu) const;

  std::vector<CountedEvent> events_;
  bool is_command_;
  UniqueFd cgroup_;
  std::vector<Tally> tallies_;
  std::map<Cpu, uint64_t> generations_;  // of the CPUs that have events of their own
};

}  // namespace kreel::recorder
