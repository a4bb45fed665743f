// Where events are missing, as tracks to hatch.
#pragma once

#include "analyzer/timeline/track.h"
#include "format/model/gap.h"

namespace kreel::analyzer::timeline {

// A slice's `who` is its GapReason.
class GapMap {
 public:
  explicit GapMap(Duration extent);

  // In the order of their beginnings.
  void add(const Gap& gap);
  void finish() { tracks_ = builder_.finish(); }

  // The gaps of this CPU alone; for Cpu::none, those that hold for every CPU.
  const Track& on(Cpu cpu) const { return tracks_[track_of(cpu)]; }
  const Track& anywhere() const { return tracks_[0]; }
  // A gap within `reach` of the time, on this CPU or, for Cpu::none, on any. Knows only the first thousands.
  const Gap* at(Time time, Duration reach, Cpu cpu) const;

 private:
  static size_t track_of(Cpu cpu) { return cpu == Cpu::none ? 1 : size_t{raw(cpu)} + 2; }

  TrackSetBuilder builder_;
  TrackSet tracks_;
  std::vector<Gap> listed_;
};

}  // namespace kreel::analyzer::timeline
