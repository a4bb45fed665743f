#include "analyzer/analyses/network/burst_finder.h"

#include <algorithm>
#include <utility>

namespace kreel::analyzer {

void BurstFinder::add(Time time, uint64_t bytes) {
  // Events from a pipe can arrive out of order, so never let the time go backwards.
  total_ = {std::max(time, total_.time), total_.packets + 1, total_.bytes + bytes};
  if (!marks_.empty() && marks_.back().time == total_.time) marks_.pop_back();
  marks_.push_back(total_);
  while (total_.time - marks_[oldest_].time >= rule_.window) before_window_ = marks_[oldest_++];
  if (oldest_ > marks_.size() / 2)
    marks_.erase(marks_.begin(), marks_.begin() + static_cast<ptrdiff_t>(std::exchange(oldest_, 0)));

  if (window_bytes() < rule_.bytes) return;
  if (!open_) {
    open_ = Burst{.first = marks_[oldest_].time};
    before_burst_ = before_window_;
  }
  *open_ = {open_->first, total_.time, total_.packets - before_burst_.packets,
            total_.bytes - before_burst_.bytes, std::max(open_->peak_bytes, window_bytes())};
}

std::optional<Burst> BurstFinder::take_ended(Time now) {
  if (!open_ || elapsed(open_->last, now) < rule_.window) return std::nullopt;
  return std::exchange(open_, std::nullopt);
}

}  // namespace kreel::analyzer
