// The gaps of a trace as tracks, which the timeline draws hatched.
#pragma once

#include "analyzer/timeline/track.h"
#include "format/model/gap.h"

namespace kreel::analyzer::timeline {

// A slice's `who` is its GapReason.
class GapMap {
 public:
  explicit GapMap(Duration extent);

  // Gaps must be added in order of their start time.
  void add(const Gap& gap);
  void finish() { tracks_ = builder_.finish(); }

  // The gaps of this CPU alone; for Cpu::none, the gaps that affect every CPU.
  const Track& on(Cpu cpu) const { return tracks_[track_of(cpu)]; }
  const Track& anywhere() const { return tracks_[0]; }
  // A gap within `reach` of `time` on this CPU (Cpu::none: on any). Only the first 20,000 gaps are searched.
  const Gap* at(Time time, Duration reach, Cpu cpu) const;

 private:
  static size_t track_of(Cpu cpu) { return cpu == Cpu::none ? 1 : size_t{raw(cpu)} + 2; }

  TrackSetBuilder builder_;
  TrackSet tracks_;
  std::vector<Gap> listed_;
};

}  // namespace kreel::analyzer::timeline
