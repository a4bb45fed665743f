#pragma once

#include <algorithm>
#include <vector>

#include "format/base/time.h"
#include "format/system/process/layout.h"

namespace kreel {

// Narrows `range`, which holds `time`, to the side of `change` that `time` is on.
constexpr void stop_at_change(TimeRange& range, Time time, Time change) {
  if (change <= time) range.begin = std::max(range.begin, change);
  if (change > time) range.end = std::min(range.end, change);
}

// One process's executable mappings through time. Changes come in time order, questions in any.
class AddressHistory {
 public:
  // Replaces whatever it overlaps.
  void map(Time time, const Mapping& mapping);
  // From `time` on it has these mappings, or with null, none.
  void replace(Time time, std::shared_ptr<const Layout> layout);

  // Null if there are no mappings.
  const std::shared_ptr<const Layout>& at(Time time, LayoutPool& pool);
  // The times around `time` with the same mappings.
  TimeRange steady_around(Time time) const;
  Time last_change() const { return last_change_; }

  // Drops what only earlier questions need. Returns whether anything past remains.
  bool forget_before(Time time, LayoutPool& pool);
  // Besides that of its layouts.
  size_t memory() const { return changes_.capacity() * sizeof(Change); }

 private:
  struct Change {
    Time time;
    Mapping added;                        // without a module in a replacement
    std::shared_ptr<const Layout> whole;  // of a replacement
  };

  size_t changes_until(Time time) const;

  std::shared_ptr<const Layout> settled_;  // before the first change
  std::vector<Change> changes_;
  // Layouts are made on demand, as most changes are never followed by a sample. This is the last that was.
  std::shared_ptr<const Layout> asked_;
  size_t asked_changes_ = 0;
  Time last_change_{};
};

}  // namespace kreel
