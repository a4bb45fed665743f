#include "analyzer/timeline/track.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kreel::analyzer::timeline {
namespace {

// Up to 1,500 slices, drawing them all is fast enough, so no coarser level is built.
constexpr size_t kSlicesWorthALevel = 1500;
constexpr int64_t kFinestDivision = int64_t{1} << 20;

float weight_of(const Slice& slice) {
  return static_cast<float>(std::max<int64_t>(slice.duration().count(), 1));
}

}  // namespace

Slice Slice::exact(Time begin, Time end, TaskState state, uint32_t who) {
  Slice slice{.begin = begin, .end = end, .who = who, .state = state};
  for (size_t i = 0; i < kMeasuredStates.size(); ++i)
    slice.shares[i] = state == kMeasuredStates[i] ? kWholeShare : 0;
  return slice;
}

Track::Track(std::vector<Slice> slices, Duration resolution) : slices_(std::move(slices)) {
  if (slices_.size() <= kSlicesWorthALevel) return;
  const Duration extent = slices_.back().end - slices_.front().begin;
  resolution = std::max(resolution, extent / kFinestDivision / kFinestDivision + Duration{1});
  for (const std::vector<Slice>* finer = &slices_; finer->size() > kSlicesWorthALevel;) {
    resolution *= 2;
    // Count first, which is cheaper than merging. A level that saves little is not worth its memory.
    size_t count = 1;
    Time opened = finer->front().begin;
    for (const Slice& slice : *finer) {
      if (slice.end - opened < resolution) continue;
      opened = slice.begin;
      ++count;
    }
    if (count * 3 > finer->size()) continue;
    SliceDownsampler downsampler;
    for (const Slice& slice : *finer) downsampler.add(slice, resolution);
    finer = &levels_.emplace_back(Level{resolution, downsampler.so_far()}).slices;
  }
}

std::span<const Slice> Track::slices(TimeRange range, Duration tolerance) const {
  std::span<const Slice> all = slices_;
  for (const Level& level : levels_) {
    if (level.resolution <= tolerance) all = level.slices;
  }
  const auto first = std::ranges::lower_bound(all, range.begin, {}, &Slice::end);
  return {first, std::ranges::lower_bound(first, all.end(), range.end, {}, &Slice::begin)};
}

const Slice* Track::at(Time time, Duration reach) const {
  const auto later = std::ranges::upper_bound(slices_, time, {}, &Slice::begin);
  const Duration too_far = reach + Duration{1};
  const Duration back = later == slices_.begin() ? too_far : elapsed((later - 1)->end, time);
  const Duration ahead = later == slices_.end() ? too_far : later->begin - time;
  if (std::min(back, ahead) > reach) return nullptr;
  return back <= ahead ? &*(later - 1) : &*later;
}

size_t Track::memory() const {
  size_t count = slices_.capacity();
  for (const Level& level : levels_) count += level.slices.capacity();
  return sizeof(Track) + count * sizeof(Slice);
}

size_t TrackSet::memory() const {
  size_t bytes = 0;
  for (const Track& track : tracks_) bytes += track.memory();
  return bytes;
}

bool SliceDownsampler::add(Slice slice, Duration resolution) {
  if (has_open_) {
    slice.begin = std::max(slice.begin, open_.end);
    if (slice.end < slice.begin) return false;
    if (slice.end - open_.begin < resolution) {
      join(slice);
      return false;
    }
    // Grow by a quarter. Thousands of these vectors grow at once, so doubling would waste half the memory.
    if (closed_.size() == closed_.capacity()) closed_.reserve(closed_.size() + closed_.size() / 4 + 4);
    closed_.push_back(close());
  }
  open(slice);
  return true;
}

void SliceDownsampler::open(const Slice& slice) {
  open_ = slice;
  has_open_ = true;
  const float weight = weight_of(slice);
  for (size_t i = 0; i < times_.size(); ++i) times_[i] = weight * slice.shares[i];
  longest_run_ = times_[0];
}

void SliceDownsampler::join(const Slice& slice) {
  const float weight = weight_of(slice);
  const float run = weight * slice.shares[0];
  if (slice.is_mixed || (run > 0 && longest_run_ > 0 && slice.who != open_.who)) open_.is_mixed = true;
  if (run > longest_run_) {
    longest_run_ = run;
    open_.who = slice.who;
  }
  for (size_t i = 0; i < times_.size(); ++i) times_[i] += weight * slice.shares[i];
  open_.end = slice.end;
  open_.is_merged = true;
}

Slice SliceDownsampler::close() const {
  Slice slice = open_;
  if (!slice.is_merged) return slice;
  const float weight = weight_of(slice);
  for (size_t i = 0; i < times_.size(); ++i) {
    const float share = std::clamp(std::nearbyint(times_[i] / weight), 1.0F, float{kWholeShare});
    slice.shares[i] = times_[i] > 0 ? static_cast<uint8_t>(share) : 0;
  }
  return slice;
}

size_t SliceDownsampler::coarsen(Duration resolution) {
  if (!has_open_) return 0;
  SliceDownsampler again;
  again.closed_.reserve(closed_.size());
  for (const Slice& slice : closed_) again.add(slice, resolution);
  again.add(close(), resolution);
  *this = std::move(again);
  return closed_.size() + 1;
}

std::vector<Slice> SliceDownsampler::so_far() const {
  if (!has_open_) return {};
  std::vector<Slice> slices;
  slices.reserve(closed_.size() + 1);
  slices.assign(closed_.begin(), closed_.end());
  slices.push_back(close());
  return slices;
}

void TrackSetBuilder::coarsen() {
  while (count_ > most_slices_ / 8 * 7 && resolution_ <= extent_) {
    resolution_ = std::max(resolution_ + resolution_ / 2, extent_ / kFinestDivision) + Duration{1};
    count_ = 0;
    for (SliceDownsampler& downsampler : downsamplers_) count_ += downsampler.coarsen(resolution_);
  }
  // Each track keeps at least one slice, so with very many tracks the limit has to rise.
  most_slices_ = std::max(most_slices_, count_ + count_ / 8);
}

TrackSet TrackSetBuilder::so_far() const { return TrackSetBuilder(*this).finish(); }

TrackSet TrackSetBuilder::finish() {
  std::vector<Track> tracks;
  tracks.reserve(downsamplers_.size());
  for (SliceDownsampler& downsampler : downsamplers_)
    tracks.emplace_back(std::exchange(downsampler, {}).so_far(), resolution_);
  return {std::move(tracks), resolution_};
}

}  // namespace kreel::analyzer::timeline
