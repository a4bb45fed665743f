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

// One process's executable mappings over time. Changes must come in time order; lookups may come in any.
class AddressHistory {
 public:
  // Adds a mapping, which replaces whatever it overlaps.
  void map(Time time, const Mapping& mapping);
  // Replaces all mappings from `time` on. A null layout means no mappings.
  void replace(Time time, std::shared_ptr<const Layout> layout);

  // Null if there are no mappings.
  const std::shared_ptr<const Layout>& at(Time time, LayoutPool& pool);
  // The period around `time` in which the mappings do not change.
  TimeRange unchanged_range(Time time) const;
  Time last_change() const { return last_change_; }

  // Drops the history before `time`. Returns whether any later changes remain.
  bool forget_before(Time time, LayoutPool& pool);
  // In bytes, not counting the layouts.
  size_t memory() const { return changes_.capacity() * sizeof(Change); }

 private:
  struct Change {
    Time time;
    Mapping added;                        // for map(); its module is null for replace()
    std::shared_ptr<const Layout> whole;  // for replace()
  };

  size_t changes_until(Time time) const;

  std::shared_ptr<const Layout> settled_;  // before the first change
  std::vector<Change> changes_;
  // The layout that at() last built. They are built on demand, as most changes are not followed by a sample.
  std::shared_ptr<const Layout> cached_layout_;
  size_t cached_changes_ = 0;
  Time last_change_{};
};

}  // namespace kreel
