#pragma once

#include <algorithm>
#include <vector>

#include "format/base/time.h"
#include "format/model/module.h"

namespace kreel {

// Narrows `range`, which holds `time`, to the side of `change` that `time` is on.
constexpr void stop_at_change(TimeRange& range, Time time, Time change) {
  if (change <= time) range.begin = std::max(range.begin, change);
  if (change > time) range.end = std::min(range.end, change);
}

// One process's executable mappings through time. Changes come in time order, questions in any.
class AddressHistory {
 public:
  // The kernel reports no unmapping, so code generated at ever new addresses would grow without end.
  static constexpr size_t kMaxMappings = 4096;

  // Replaces whatever it overlaps.
  void map(Time time, const Mapping& mapping);
  void unmap_all(Time time);
  // What a fork does: from `time` on, this has the mappings that `parent` has now.
  void copy(Time time, const AddressHistory& parent);

  // Valid until the next call.
  const AddressSpace& at(Time time);
  // The times around `time` with the same mappings.
  TimeRange steady_around(Time time) const;
  Time last_change() const { return last_change_; }

  // Drops what only earlier questions need. Returns whether anything past remains.
  bool forget_before(Time time);
  size_t memory() const { return entries_.capacity() * (sizeof(Entry) + sizeof(Mapping)); }

 private:
  struct Entry {
    Mapping mapping;
    TimeRange when;
    bool is_current() const { return when.end > kEndOfTime; }
  };

  void changed(Time time);
  void drop_oldest();

  std::vector<Entry> entries_;
  Time last_change_{};
  AddressSpace space_;  // built on demand: most changes are never followed by a sample
  TimeRange space_valid_{.end{}};
};

}  // namespace kreel
