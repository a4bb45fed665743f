#include "format/system/process/address_history.h"

#include <algorithm>

namespace kreel {

void AddressHistory::map(Time time, const Mapping& mapping) {
  last_change_ = std::max(last_change_, time);
  changes_.push_back({last_change_, mapping});
}

void AddressHistory::replace(Time time, std::shared_ptr<const Layout> layout) {
  last_change_ = std::max(last_change_, time);
  const bool is_known = changes_.empty() || changes_.back().added.module == nullptr;
  if (is_known && layout == (changes_.empty() ? settled_ : changes_.back().whole)) return;
  changes_.push_back({last_change_, {}, std::move(layout)});
}

size_t AddressHistory::changes_until(Time time) const {
  return static_cast<size_t>(std::ranges::upper_bound(changes_, time, {}, &Change::time) - changes_.begin());
}

TimeRange AddressHistory::unchanged_range(Time time) const {
  const size_t count = changes_until(time);
  TimeRange range;
  if (count > 0) range.begin = changes_[count - 1].time;
  if (count < changes_.size()) range.end = changes_[count].time;
  return range;
}

const std::shared_ptr<const Layout>& AddressHistory::at(Time time, LayoutPool& pool) {
  const size_t count = changes_until(time);
  if (count == 0) return settled_;
  if (count < cached_changes_ || cached_changes_ == 0) {
    cached_layout_ = settled_;
    cached_changes_ = 0;
  }
  std::vector<const Mapping*> added;
  for (; cached_changes_ < count; ++cached_changes_) {
    const Change& change = changes_[cached_changes_];
    if (change.added.module != nullptr) {
      added.push_back(&change.added);
    } else {
      added.clear();
      cached_layout_ = change.whole;
    }
  }
  if (!added.empty()) cached_layout_ = pool.make(cached_layout_.get(), added);
  return cached_layout_;
}

bool AddressHistory::forget_before(Time time, LayoutPool& pool) {
  if (const size_t count = changes_until(time); count > 0) {
    settled_ = at(time, pool);
    cached_layout_.reset();
    cached_changes_ = 0;
    changes_.erase(changes_.begin(), changes_.begin() + static_cast<ptrdiff_t>(count));
    if (changes_.size() <= changes_.capacity() / 2) changes_.shrink_to_fit();
  }
  return !changes_.empty();
}

}  // namespace kreel
