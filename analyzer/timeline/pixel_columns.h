// Reduces a track to one value for each pixel column. The cost depends on the width, not on the event count.
#pragma once

#include "analyzer/timeline/track.h"
#include "analyzer/timeline/viewport.h"

namespace kreel::analyzer::timeline {

struct PixelColumn {
  // The fraction of the column's time in each of kMeasuredStates. Above 0 for any slice, however short.
  std::array<float, kMeasuredStates.size()> shares{};
  uint32_t who = 0;     // the `who` of the slices that ran the most
  float who_share = 0;  // the fraction of the column's time in which `who` certainly ran
  bool is_known = false;
  TimeKind kind = TimeKind::unknown;  // of the longest block in it
  float kind_share = 0;

  bool has_one_runner() const { return who_share > shares[0] / 2; }
};

// Fills `columns` with one entry for each pixel of the view's width. Returns the slices that were used.
std::span<const Slice> fill_columns(const Track& track, const Viewport& view,
                                    std::vector<PixelColumn>& columns);

}  // namespace kreel::analyzer::timeline
