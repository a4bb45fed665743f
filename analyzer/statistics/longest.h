#pragma once

#include <algorithm>
#include <vector>

#include "format/base/time.h"

namespace kreel {

// The longest few of any number of things.
template <typename T>
class Longest {
 public:
  struct Entry {
    Duration duration;
    T item;
  };

  explicit Longest(size_t limit) : limit_(limit) {}

  // `make` is called only if the thing is kept.
  template <typename Make>
  void offer(Duration duration, const Make& make) {
    ++offered_;
    if (heap_.size() == limit_) {
      if (duration <= heap_.front().duration) return;
      std::ranges::pop_heap(heap_, std::greater{}, &Entry::duration);
      heap_.pop_back();
    }
    heap_.push_back({duration, make()});
    std::ranges::push_heap(heap_, std::greater{}, &Entry::duration);
  }

  uint64_t offered() const { return offered_; }
  // The longest first.
  std::vector<Entry> sorted() const {
    std::vector<Entry> entries = heap_;
    std::ranges::stable_sort(entries, std::greater{}, &Entry::duration);
    return entries;
  }
  void clear() { *this = Longest(limit_); }

 private:
  size_t limit_;
  uint64_t offered_ = 0;
  std::vector<Entry> heap_;  // the shortest on top
};

}  // namespace kreel
