// The gaps of a trace as tracks, for the timeline to draw.
#pragma once

#include <map>
#include <optional>

#include "analyzer/timeline/track.h"
#include "format/model/gap.h"

namespace kreel::analyzer::timeline {

// A slice's `who` is its GapReason.
class GapMap {
 public:
  explicit GapMap(Duration extent);

  // Gaps must be added in order of their start time.
  void add(const Gap& gap);
  void finish();

  // The gaps of this CPU alone; for Cpu::none, the gaps that affect every CPU.
  const Track& on(Cpu cpu) const { return tracks_[track_of(cpu)]; }
  const Track& anywhere() const { return tracks_[kAnywhere]; }
  // The stretches at a lower level of detail, which the two above leave out.
  const Track& levels() const { return tracks_[kLevels]; }
  // The stretches in which some events were on that are otherwise on standby.
  const Track& bursts() const { return tracks_[kBursts]; }
  // A gap within `reach` of `time` on this CPU (Cpu::none: on any). Only the first 20,000 gaps are searched.
  const Gap* at(Time time, Duration reach, Cpu cpu) const;

 private:
  enum : uint8_t { kAnywhere, kLevels, kBursts, kEveryCpu, kFirstCpu };
  static size_t track_of(Cpu cpu) {
    return cpu == Cpu::none ? size_t{kEveryCpu} : size_t{raw(cpu)} + kFirstCpu;
  }
  void add_level(const Slice& slice);
  void add_standby(const Gap& gap);

  TrackSetBuilder builder_;
  TrackSet tracks_;
  std::vector<Gap> listed_;
  std::optional<Slice> level_;  // it may go on
  std::map<TypeId, Time> standby_until_;
};

}  // namespace kreel::analyzer::timeline
