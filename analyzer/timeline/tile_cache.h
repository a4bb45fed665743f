// Caches detailed tiles of the ranges that were viewed, in bounded memory, and chooses the next tile to read.
#pragma once

#include <deque>

#include "analyzer/timeline/density.h"
#include "analyzer/timeline/track_tile.h"
#include "analyzer/timeline/viewport.h"

namespace kreel::analyzer::timeline {

class TileCache {
 public:
  TileCache() = default;
  explicit TileCache(size_t most_bytes) : most_bytes_(most_bytes) {}

  // Sets the whole trace's tile, which is outside the memory limit. Drops the others, whose ThreadIds differ.
  void set_whole(std::shared_ptr<const TrackTile> whole);
  // Until then, a draft of it serves where no other tile does.
  void set_draft(std::shared_ptr<const TrackTile> draft) { draft_ = std::move(draft); }
  // Drops the oldest tiles to stay within the memory limit.
  void add(std::shared_ptr<const TrackTile> tile);

  // The most detailed tile that covers the range. Null if none does.
  const TrackTile* for_cpus(TimeRange range) const;
  const TrackTile* for_thread(TimeRange range, ThreadId id) const;

  // The tile to read to show `view` in full detail, or nothing if no read would help. `shown` lists the
  // threads on the screen. `near` lists those and the threads a short scroll away.
  std::optional<TileRequest> missing(const Viewport& view, std::span<const ThreadId> shown,
                                     std::vector<ThreadId> near, const Density& density) const;
  size_t memory() const { return bytes_; }

 private:
  template <typename Fits>
  const TrackTile* finest(TimeRange range, TrackSet TrackTile::* tracks, Fits fits) const;

  size_t most_bytes_ = size_t{48} << 20;
  size_t bytes_ = 0;
  std::shared_ptr<const TrackTile> whole_, draft_;
  std::deque<std::shared_ptr<const TrackTile>> parts_;
};

}  // namespace kreel::analyzer::timeline
