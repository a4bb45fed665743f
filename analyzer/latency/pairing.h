// Pairs the event that starts something with the one that ends it, by a key. A chain of several stages has
// one of these for each step. Nothing pairs across a gap, and whatever finds no partner is counted.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <utility>

#include "analyzer/latency/measurement.h"
#include "analyzer/replay/replay.h"

namespace kreel {

// `Tag` is whatever the user must remember of a start.
template <typename Key, typename Tag>
class Pairing {
 public:
  struct Start {
    Moment at;
    Tag tag;
  };

  // `types` are those whose loss could spoil a pair. Counts go to `unpaired`. Must not move afterwards.
  void watch_gaps(Replay& replay, std::vector<TypeId> types, Unpaired& unpaired) {
    unpaired_ = &unpaired;
    replay.on_gap([this, types = std::move(types)](const Gap& gap) {
      const auto is_affected = [&](TypeId type) { return gap.affects(type); };
      if (gap.costs_events() && std::ranges::any_of(types, is_affected)) cut_at(gap);
    });
  }

  // Of two starts with no end between them, the later counts: the end cannot have come sooner than that.
  void start(const Key& key, const Moment& at, const Tag& tag) {
    if (at.time <= blind_until_) {
      ++unpaired_->cut;
      return;
    }
    Slot& slot = is_latest(key) ? latest_->second : find_or_add(key);
    unpaired_->starts += slot.is_open;
    slot = {{at, tag}, true};
  }

  // The start that `belongs` accepts, or null. Valid until the next start.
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

  // The same for a start that may well be absent: counts nothing.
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
  // Starts may be missing until then.
  Time blind_until() const { return blind_until_; }

  // Returns how many.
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

  // Those that are still waiting for their ends, the oldest first.
  std::vector<Start> open() const {
    std::vector<Start> starts;
    for (const auto& [key, slot] : slots_) {
      if (slot.is_open) starts.push_back(slot.start);
    }
    std::ranges::sort(starts, {}, [](const Start& start) { return std::pair(start.at.time, start.at.cpu); });
    return starts;
  }

 private:
  // An end leaves the slot in place, as most keys come again at once.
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
    // While a CPU is offline, nothing happens there that could be missed.
    const bool is_local = gap.reason == GapReason::offline && gap.cpu != Cpu::none;
    unpaired_->cut +=
        drop_if([&](const Key&, const Start& start) { return !is_local || start.at.cpu == gap.cpu; });
    if (!is_local) blind_until_ = std::max(blind_until_, gap.end);
  }

  absl::flat_hash_map<Key, Slot> slots_;
  std::pair<const Key, Slot>* latest_ = nullptr;  // spares the hashing while one key repeats
  size_t sweep_at_ = kSpareSlots;
  Time blind_until_ = Time::min();
  Unpaired* unpaired_ = nullptr;
};

}  // namespace kreel
