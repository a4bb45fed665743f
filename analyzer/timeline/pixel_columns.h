// A track as one value for each column of pixels, at a cost that depends on the width and not on the events.
#pragma once

#include "analyzer/timeline/track.h"
#include "analyzer/timeline/viewport.h"

namespace kreel::analyzer::timeline {

struct PixelColumn {
  // Of the column's time, as kSharedStates. Above 0 for anything that is there, however short.
  std::array<float, kSharedStates.size()> shares{};
  uint32_t who = 0;     // that ran most
  float who_share = 0;  // proven to be its own
  bool is_known = false;

  bool has_one_runner() const { return who_share > shares[0] / 2; }
};

// Makes `columns` as many as the view is wide. Returns the slices that they were made from.
std::span<const Slice> fill_columns(const Track& track, const Viewport& view,
                                    std::vector<PixelColumn>& columns);

}  // namespace kreel::analyzer::timeline
