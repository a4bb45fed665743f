#include "format/read/time_merge.h"

#include <algorithm>
#include <tuple>

namespace kreel {
namespace {

constexpr size_t kMostSpares = 4;
constexpr size_t kMostGaps = size_t{1} << 20;

// Time, CPU, and the place of the event's chunk among those held.
using Key = std::tuple<Time, Cpu, size_t>;
Key key_of(const PackedEvent& event, size_t chunk) { return {event.time, event.cpu(), chunk}; }

}  // namespace

void TimeMerge::add(std::unique_ptr<ChunkDecoder> chunk) {
  const auto events = chunk->events();
  const size_t memory = chunk->memory();
  memory_ += memory;
  held_.push_back({std::move(chunk), events, memory});
}

void TimeMerge::add(Gap gap) {
  const std::pair key(gap.begin, gap.cpu);
  gaps_.emplace(key, std::move(gap));
}

void TimeMerge::retire_finished() {
  for (Held& held : held_) {
    if (!held.rest.empty()) continue;
    memory_ -= held.memory;
    if (spares_.size() < kMostSpares) spares_.push_back(std::move(held.chunk));
  }
  std::erase_if(held_, [](const Held& held) { return held.rest.empty(); });
}

std::optional<Step> TimeMerge::take(Time settled) {
  retire_finished();
  if (memory_ > limits::kMergeBytes || gaps_.size() > kMostGaps) settled = TimeRange{}.end;

  // The chunk with the earliest event gives all that it has before anything else's.
  Key first{settled, Cpu{0}, 0}, limit = first;
  if (!gaps_.empty()) first = limit = std::min(limit, Key{gaps_.begin()->second.begin, Cpu{0}, 0});
  Held* earliest = nullptr;
  for (size_t i = 0; i < held_.size(); ++i) {
    const Key key = key_of(held_[i].rest.front(), i);
    if (key < first) {
      limit = std::exchange(first, key);
      earliest = &held_[i];
    } else {
      limit = std::min(limit, key);
    }
  }

  if (earliest != nullptr) {
    const auto before_limit = [&](const PackedEvent& event) {
      return key_of(event, std::get<2>(first)) < limit;
    };
    // Gallops, as interleaved chunks give few events at a time and separate ones give all.
    const auto rest = earliest->rest.first(std::min(earliest->rest.size(), taken_events_.size()));
    size_t reach = 1;
    while (reach < rest.size() && before_limit(rest[reach])) reach *= 2;
    const auto window = rest.first(std::min(reach, rest.size())).subspan(reach / 2);
    const auto count = static_cast<size_t>(std::ranges::partition_point(window, before_limit) - rest.begin());
    earliest->chunk->unpack(rest.first(count), taken_events_.data());
    earliest->rest = earliest->rest.subspan(count);
    return Step{.events = std::span(taken_events_).first(count), .time = rest.front().time};
  }
  if (gaps_.empty() || gaps_.begin()->second.begin >= settled) return std::nullopt;
  taken_gap_ = std::move(gaps_.extract(gaps_.begin()).mapped());
  return Step{.gap = &taken_gap_, .time = taken_gap_.begin};
}

std::unique_ptr<ChunkDecoder> TimeMerge::take_spare() {
  if (spares_.empty()) return nullptr;
  auto spare = std::move(spares_.back());
  spares_.pop_back();
  return spare;
}

}  // namespace kreel
