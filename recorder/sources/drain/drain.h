#pragma once

#include "recorder/machine/kernel_symbols.h"
#include "recorder/sources/drain/coverage.h"
#include "recorder/sources/drain/sample_lane.h"
#include "recorder/sources/drain/task_changes.h"
#include "recorder/threads/team.h"

namespace kreel::recorder {

// Empties the rings in rounds, so that each sample meets the task and the mappings of its own time.
//
// It starts with one of the writer's lanes. While events come fast enough to fill chunks, it deals the rings
// out to all of them, for `team` to read at once. Nothing else of the recorder's state changes meanwhile.
class Drain {
 public:
  Drain(std::span<CpuRings> rings, SampleReader& samples, Coverage& coverage, ProcessTable& processes,
        KernelSymbols& symbols, TraceWriter& writer, Team& team, TaskChanges::Options changes);

  // Returns a time before which, as far as can be known, everything has now been read.
  Time round();
  uint64_t samples() const;

 private:
  void read_side_band(size_t slot);
  void read_all_samples();
  void read_samples(size_t slot, SampleLane& lane);
  void report_throttles();
  void note_loss(size_t slot, bool side_band, ByteSpan record);

  struct Throttle {
    TypeId type;
    Time time;
    bool begins;
  };
  // Of one CPU's rings.
  struct Progress {
    Time last_sample;
    Time last_side_band;
    std::vector<Throttle> throttles;  // not yet reported
  };

  std::span<CpuRings> rings_;
  SampleReader& samples_;
  Coverage& coverage_;
  ProcessTable& processes_;
  KernelSymbols& symbols_;
  TraceWriter& writer_;
  Team& team_;
  std::vector<Progress> progress_;
  std::deque<SampleLane> lanes_;
  std::optional<uint64_t> filled_at_;  // the writer's flushes(), after the last that a full lane forced
  TaskChanges changes_;
};

}  // namespace kreel::recorder
