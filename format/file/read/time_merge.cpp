#include "format/file/read/time_merge.h"

#include <algorithm>

namespace kreel {
namespace {

constexpr size_t kMostSpares = 4;
constexpr size_t kMostGaps = size_t{1} << 20;

std::pair<Time, uint64_t> key_of(const PackedEvent& event, uint32_t chunk) {
  return {event.time, uint64_t{raw(event.cpu())} << 32 | chunk};
}

size_t memory_of(const Gap& gap) { return gap.types.capacity() * sizeof(TypeCount); }

}  // namespace

void TimeMerge::add(std::unique_ptr<ChunkDecoder> chunk) {
  const auto events = chunk->events();
  const size_t memory = chunk->memory();
  memory_ += memory;
  held_.push_back({std::move(chunk), events, memory});
}

void TimeMerge::add(Gap gap) {
  const std::pair key(gap.begin, gap.cpu);
  memory_ += memory_of(gap);
  gaps_.emplace(key, std::move(gap));
}

void TimeMerge::retire_finished() {
  for (Held& held : held_) {
    if (!held.rest.empty()) continue;
    memory_ -= held.memory;
    held.chunk->unload();
    if (spares_.size() < kMostSpares) spares_.push_back(std::move(held.chunk));
  }
  std::erase_if(held_, [](const Held& held) { return held.rest.empty(); });
}

// A chunk keeps its segment's dictionary alive. The newest dictionary is needed anyway, so it is not counted.
size_t TimeMerge::memory() const {
  size_t total = memory_;
  for (size_t i = 1; i < held_.size(); ++i) {
    const SegmentDictionary& earlier = held_[i - 1].chunk->dictionary();
    if (&earlier != &held_[i].chunk->dictionary()) total += earlier.memory();
  }
  return total;
}

// A k-way merge: takes events from the earliest chunk until another chunk has an earlier one, and repeats.
size_t TimeMerge::take_events(Time end) {
  const auto is_later = [](const Key& a, const Key& b) { return b < a; };
  fronts_.clear();
  for (uint32_t i = 0; i < held_.size(); ++i) {
    if (held_[i].rest.front().time < end) fronts_.push_back(key_of(held_[i].rest.front(), i));
  }
  std::ranges::make_heap(fronts_, is_later);
  size_t taken = 0;
  while (!fronts_.empty() && taken < taken_events_.size()) {
    std::ranges::pop_heap(fronts_, is_later);
    const auto index = static_cast<uint32_t>(fronts_.back().second);
    const Key limit = fronts_.size() > 1 ? fronts_.front() : Key{end, 0};
    Held& held = held_[index];
    const size_t most = std::min(held.rest.size(), taken_events_.size() - taken);
    size_t count = 1;
    while (count < most && key_of(held.rest[count], index) < limit) ++count;
    held.chunk->unpack(held.rest.first(count), &taken_events_[taken]);
    taken += count;
    held.rest = held.rest.subspan(count);
    if (held.rest.empty() || held.rest.front().time >= end) {
      fronts_.pop_back();
    } else {
      fronts_.back() = key_of(held.rest.front(), index);
      std::ranges::push_heap(fronts_, is_later);
    }
  }
  return taken;
}

std::optional<Step> TimeMerge::take(Time settled) {
  retire_finished();
  if (memory() > limits::kMergeBytes || gaps_.size() > kMostGaps) settled = TimeRange{}.end;

  if (const size_t count =
          take_events(gaps_.empty() ? settled : std::min(settled, gaps_.begin()->second.begin)))
    return Step{.events = std::span(taken_events_).first(count), .time = taken_events_.front().time};
  if (gaps_.empty() || gaps_.begin()->second.begin >= settled) return std::nullopt;
  taken_gap_ = std::move(gaps_.extract(gaps_.begin()).mapped());
  memory_ -= memory_of(taken_gap_);
  return Step{.gap = &taken_gap_, .time = taken_gap_.begin};
}

std::unique_ptr<ChunkDecoder> TimeMerge::take_spare() {
  if (spares_.empty()) return nullptr;
  auto spare = std::move(spares_.back());
  spares_.pop_back();
  return spare;
}

}  // namespace kreel
