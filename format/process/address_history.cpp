#include "format/process/address_history.h"

#include <xxhash.h>

#include <algorithm>
#include <array>

#include "format/base/ids.h"

namespace kreel {

void AddressHistory::map(Time time, const Mapping& mapping) {
  changed(time);
  const size_t count = entries_.size();
  for (size_t i = 0; i < count; ++i) {
    if (!entries_[i].is_current()) continue;
    if (entries_[i].mapping.end <= mapping.start || mapping.end <= entries_[i].mapping.start) continue;
    entries_[i].when.end = time;
    const Mapping old = entries_[i].mapping;
    if (old.start < mapping.start) {
      entries_.push_back({{old.start, mapping.start, old.offset, old.module}, {time}});
    }
    if (mapping.end < old.end) {
      entries_.push_back({{mapping.end, old.end, old.offset_of(mapping.end), old.module}, {time}});
    }
  }
  entries_.push_back({mapping, {time}});
  while (entries_.size() > kMaxMappings) drop_oldest();
}

// A program's own files are its oldest mappings and its most useful, so they go last.
void AddressHistory::drop_oldest() {
  auto victim = std::ranges::find_if(entries_, [](const Entry& entry) { return !entry.is_current(); });
  if (victim == entries_.end()) {
    victim = std::ranges::find(entries_, ModuleKind::jit,
                               [](const Entry& entry) { return entry.mapping.module->kind; });
  }
  entries_.erase(victim == entries_.end() ? entries_.begin() : victim);
}

void AddressHistory::unmap_all(Time time) {
  changed(time);
  for (Entry& entry : entries_) entry.when.end = std::min(entry.when.end, time);
}

void AddressHistory::copy(Time time, const AddressHistory& parent) {
  unmap_all(time);
  for (const Entry& entry : parent.entries_) {
    if (entry.is_current()) entries_.push_back({entry.mapping, {time}});
  }
}

void AddressHistory::changed(Time time) {
  last_change_ = std::max(last_change_, time);
  space_valid_.end = std::min(space_valid_.end, time);
}

TimeRange AddressHistory::steady_around(Time time) const {
  if (space_valid_.contains(time)) return space_valid_;
  TimeRange range;
  for (const Entry& entry : entries_) {
    for (const Time change : {entry.when.begin, entry.when.end}) stop_at_change(range, time, change);
  }
  return range;
}

const AddressSpace& AddressHistory::at(Time time) {
  if (space_valid_.contains(time)) return space_;
  space_valid_ = steady_around(time);
  space_.mappings.clear();
  for (const Entry& entry : entries_) {
    if (entry.when.contains(time)) space_.mappings.push_back(entry.mapping);
  }
  std::ranges::sort(space_.mappings, {}, &Mapping::start);
  // A version made from the content lets the workers of a forking server share their cached stacks.
  space_.version = 1;
  for (const Mapping& mapping : space_.mappings) {
    const std::array<uint64_t, 4> words{mapping.start, mapping.end, mapping.offset, raw(mapping.module->key)};
    space_.version = XXH3_64bits_withSeed(words.data(), sizeof words, space_.version);
  }
  return space_;
}

bool AddressHistory::forget_before(Time time) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.when.end <= time; });
  if (entries_.size() < entries_.capacity() / 2) entries_.shrink_to_fit();
  if (space_valid_.end <= time) {
    space_ = {};
    space_valid_ = {.end{}};
  }
  return !std::ranges::all_of(entries_, &Entry::is_current);
}

}  // namespace kreel
