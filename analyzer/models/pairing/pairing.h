// Pairs start and end events by a key. An operation with several stages uses one Pairing for each stage.
// Nothing pairs across a gap, and unpaired events are counted.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <utility>

#include "analyzer/models/pairing/blind_spots.h"
#include "analyzer/models/pairing/moment.h"

namespace kreel::analyzer {

// Whether an operation can end on a different CPU from the one where it started.
enum class Reach : uint8_t { any_cpu, same_cpu };

// `Tag` is the data that the caller wants to keep with each start.
template <typename Key, typename Tag, Reach kReach = Reach::any_cpu>
class Pairing {
 public:
  struct Start {
    Moment at;
    Tag tag;
  };

  // Drops open starts at gaps that affect `types`. Counts go to `unpaired`. This must not move afterwards.
  void watch_gaps(Replay& replay, std::vector<const EventType*> types, Unpaired& unpaired) {
    unpaired_ = &unpaired;
    blind_.watch(replay, std::move(types), [this](const Gap& gap) { cut_at(gap); });
  }

  // A second start replaces an open one, whose end must have been missed.
  void start(const Key& key, const Moment& at, const Tag& tag) {
    if (kReach == Reach::same_cpu ? blind_.hides(at.cpu, at.time) : blind_.hides(at.time)) {
      ++unpaired_->cut;
      return;
    }
    Slot& slot = is_latest(key) ? latest_->second : find_or_add(key);
    unpaired_->starts += slot.is_open;
    slot = {{at, tag}, true};
  }

  // Closes and returns the key's open start. Null if there is none or `belongs` rejects it. The pointer is
  // valid until the next start().
  template <typename Belongs>
  const Start* end(const Key& key, Time time, const Belongs& belongs) {
    const Start* start = take(key);
    if (start != nullptr && start->at.time <= time && belongs(*start)) return start;
    unpaired_->starts += start != nullptr;
    ++unpaired_->ends;
    return nullptr;
  }
  const Start* end(const Key& key, Time time) {
    return end(key, time, [](const Start&) { return true; });
  }

  // Like end(), but a missing start is expected and is not counted as unpaired.
  const Start* take(const Key& key) {
    Slot* const slot = is_latest(key) ? &latest_->second : find(key);
    return slot != nullptr && std::exchange(slot->is_open, false) ? &slot->start : nullptr;
  }

  bool is_open(const Key& key) {
    const Slot* const slot = is_latest(key) ? &latest_->second : find(key);
    return slot != nullptr && slot->is_open;
  }
  // Whether a start with this key is known to have ended since the last gap.
  bool has_ended(const Key& key) const {
    const auto found = slots_.find(key);
    return found != slots_.end() && !found->second.is_open;
  }
  // Starts may be missing up to this time.
  Time blind_until() const { return blind_.until(); }

  // Returns the number of open starts that it dropped.
  template <typename Predicate>
  uint64_t drop_if(const Predicate& predicate) {
    uint64_t dropped = 0;
    latest_ = nullptr;
    absl::erase_if(slots_, [&](const auto& entry) {
      if (!entry.second.is_open) return true;
      const bool is_dropped = predicate(entry.first, entry.second.start);
      dropped += is_dropped;
      return is_dropped;
    });
    return dropped;
  }

  // The starts that have not ended yet, oldest first.
  std::vector<Start> open() const {
    std::vector<Start> starts;
    for (const auto& [key, slot] : slots_) {
      if (slot.is_open) starts.push_back(slot.start);
    }
    std::ranges::sort(starts, {}, [](const Start& start) { return std::pair(start.at.time, start.at.cpu); });
    return starts;
  }

 private:
  // An end leaves the slot in place, because most keys are soon used again.
  struct Slot {
    Start start;
    bool is_open = false;
  };
  static constexpr size_t kSpareSlots = 4096;

  bool is_latest(const Key& key) const { return latest_ != nullptr && latest_->first == key; }

  Slot* find(const Key& key) {
    const auto found = slots_.find(key);
    if (found == slots_.end()) return nullptr;
    latest_ = &*found;
    return &found->second;
  }

  Slot& find_or_add(const Key& key) {
    if (slots_.size() >= sweep_at_) sweep();
    latest_ = &*slots_.try_emplace(key).first;
    return latest_->second;
  }

  void sweep() {
    drop_if([](const Key&, const Start&) { return false; });
    sweep_at_ = 2 * slots_.size() + kSpareSlots;
  }

  void cut_at(const Gap& gap) {
    const bool cuts_all = kReach == Reach::any_cpu && BlindSpots::hides_machine(gap);
    unpaired_->cut += drop_if(
        [&](const Key&, const Start& start) { return cuts_all || BlindSpots::hides_cpu(gap, start.at.cpu); });
  }

  absl::flat_hash_map<Key, Slot> slots_;
  std::pair<const Key, Slot>* latest_ = nullptr;  // the last slot used; saves hashing a repeated key
  size_t sweep_at_ = kSpareSlots;
  BlindSpots blind_;
  Unpaired* unpaired_ = nullptr;
};

}  // namespace kreel::analyzer
