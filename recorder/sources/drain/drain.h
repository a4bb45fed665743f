#pragma once

#include "recorder/machine/kernel_symbols.h"
#include "recorder/sources/drain/coverage.h"
#include "recorder/sources/drain/sample_lane.h"
#include "recorder/sources/drain/task_changes.h"
#include "recorder/threads/team.h"

namespace kreel::recorder {

// Empties the ring buffers in rounds, matching each sample with the task and mappings of its own time.
//
// Normally one of the writer's lanes takes all samples. While events come fast enough to fill chunks, the
// buffers are divided among all lanes, which `team` fills in parallel. No other state changes meanwhile.
class Drain {
 public:
  Drain(std::span<CpuRings> rings, SampleReader& samples, Coverage& coverage, ProcessTable& processes,
        TaskCgroups& cgroups, KernelSymbols& symbols, TraceWriter& writer, Team& team,
        TaskChanges::Options changes);

  // Returns a time before which, as far as can be known, everything has now been read.
  Time round();
  uint64_t samples() const;
  // When the last round began, and the time of the latest sample of one CPU.
  Time last_round() const { return last_round_; }
  Time last_sample(size_t slot) const { return progress_[slot].last_sample; }
  // What the samples of one CPU have cost so far.
  const EventCosts& costs(size_t slot) const { return progress_[slot].costs; }

 private:
  void read_side_band(size_t slot);
  size_t unread_bytes() const;
  void read_all_samples(TimeRange expected);
  void read_samples_until(Time until);
  void read_samples(size_t slot, SampleLane& lane);
  void report_throttles();
  void note_loss(size_t slot, bool side_band, ByteSpan record);

  struct Throttle {
    TypeId type;
    Time time;
    bool begins;
  };
  // How far one CPU's ring buffers have been read.
  struct alignas(128) Progress {
    EventCosts costs{};
    Time last_sample;
    Time last_side_band;
    std::vector<Throttle> throttles;  // not yet reported
    bool was_full = false;            // in this round
  };

  std::span<CpuRings> rings_;
  SampleReader& samples_;
  Coverage& coverage_;
  ProcessTable& processes_;
  KernelSymbols& symbols_;
  TraceWriter& writer_;
  Team& team_;
  std::vector<Progress> progress_;
  Time last_round_{};
  size_t chunk_bytes_;
  std::deque<SampleLane> lanes_;
  std::optional<uint64_t> filled_at_;  // writer_.flushes() just after a full lane last forced a flush
  TaskChanges changes_;
};

}  // namespace kreel::recorder
