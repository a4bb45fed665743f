#pragma once

#include <algorithm>
#include <vector>

#include "format/base/time.h"

namespace kreel::analyzer {

// Keeps the `limit` longest of the items offered, by duration or another measure. `limit` must be above 0.
template <typename T, typename Length = Duration>
class Longest {
 public:
  struct Entry {
    Length length;
    T item;
  };

  explicit Longest(size_t limit) : limit_(limit) {}

  // `make` is called only if the item is kept.
  template <typename Make>
  void offer(Length length, const Make& make) {
    ++offered_;
    if (heap_.size() == limit_) {
      if (length <= heap_.front().length) return;
      std::ranges::pop_heap(heap_, std::greater{}, &Entry::length);
      heap_.pop_back();
    }
    heap_.push_back({length, make()});
    std::ranges::push_heap(heap_, std::greater{}, &Entry::length);
  }

  uint64_t offered() const { return offered_; }
  // The longest first.
  std::vector<Entry> sorted() const {
    std::vector<Entry> entries = heap_;
    std::ranges::stable_sort(entries, std::greater{}, &Entry::length);
    return entries;
  }
  void clear() { *this = Longest(limit_); }

 private:
  size_t limit_;
  uint64_t offered_ = 0;
  std::vector<Entry> heap_;  // the shortest on top
};

}  // namespace kreel::analyzer
