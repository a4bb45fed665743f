#include "analyzer/timeline/tile_cache.h"

#include "format/base/sort_unique.h"

namespace kreel::analyzer::timeline {
namespace {

// Merged slices may be this many pixels wide before a more detailed tile is read.
constexpr int64_t kWidestMergedPixels = 3;
// Up to kFewEvents, a tile is read without merging slices. Up to kQuickEvents, reading it feels instant.
constexpr double kFewEvents = 150'000;
constexpr double kQuickEvents = 3'000'000;

}  // namespace

void TileCache::set_whole(std::shared_ptr<const TrackTile> whole) {
  whole_ = std::move(whole);
  draft_.reset();
  parts_.clear();
  bytes_ = 0;
}

void TileCache::add(std::shared_ptr<const TrackTile> tile) {
  bytes_ += tile->memory();
  parts_.push_back(std::move(tile));
  for (; bytes_ > most_bytes_ && parts_.size() > 1; parts_.pop_front()) bytes_ -= parts_.front()->memory();
}

template <typename Fits>
const TrackTile* TileCache::finest(TimeRange range, TrackSet TrackTile::* tracks, Fits fits) const {
  const TrackTile* best = whole_.get();
  for (const auto& part : parts_) {
    const bool is_finer = best == nullptr || ((*part).*tracks).resolution() < (best->*tracks).resolution();
    if (is_finer && part->covers(range) && fits(*part)) best = part.get();
  }
  return best;
}

const TrackTile* TileCache::for_cpus(TimeRange range) const {
  const TrackTile* best = finest(range, &TrackTile::cpu_tracks, [](const TrackTile&) { return true; });
  return best != nullptr ? best : draft_.get();
}

const TrackTile* TileCache::for_thread(TimeRange range, ThreadId id) const {
  return whole_
             ? finest(range, &TrackTile::thread_tracks, [&](const TrackTile& tile) { return tile.has(id); })
             : draft_.get();
}

std::optional<TileRequest> TileCache::missing(const Viewport& view, std::span<const ThreadId> shown,
                                              std::vector<ThreadId> near, const Density& density) const {
  // Only the whole trace's tile gives the threads their ids.
  if (!whole_) shown = {}, near.clear();
  const Duration tolerance = view.pixel() * kWidestMergedPixels;
  const auto is_detailed = [&](const TrackTile* tile, TrackSet TrackTile::* tracks) {
    return tile != nullptr && tile != draft_.get() && (tile->*tracks).resolution() <= tolerance;
  };
  const auto thread_is_detailed = [&](ThreadId id) {
    return is_detailed(for_thread(view.range, id), &TrackTile::thread_tracks);
  };
  if (is_detailed(for_cpus(view.range), &TrackTile::cpu_tracks) &&
      std::ranges::all_of(shown, thread_is_detailed))
    return {};
  // If a tile for this view is still too coarse, it hit its slice limit, and so would a second read.
  for (const auto& part : parts_) {
    const bool is_as_short = length(part->request.range) <= length(view.range) * 4;
    if (is_as_short && part->covers(view.range) && part->request.resolution <= tolerance &&
        std::ranges::all_of(shown, [&](ThreadId id) { return part->has(id); }))
      return {};
  }

  const bool is_quick = density.within(view.range) <= kQuickEvents;
  const bool should_wait_for_whole = !is_quick || density.within(view.range) > density.total() / 4;
  if (!whole_ && should_wait_for_whole) return {};
  const Duration margin =
      std::min(length(view.range) / (is_quick ? 2 : 8), (kEndOfTime - view.range.end) / 2);
  TileRequest request{.range = {view.range.begin - margin, view.range.end + std::max(margin, Duration{})}};
  const bool is_small = density.within(request.range) <= kFewEvents;
  if (!is_small) request.resolution = view.pixel();
  sort_unique(near);
  if (!is_small || !whole_) request.threads = std::move(near);
  return request;
}

}  // namespace kreel::analyzer::timeline
