#include "analyzer/timeline/curve.h"

#include <algorithm>

#include "format/base/units.h"

namespace kreel::analyzer::timeline {
namespace {

constexpr int64_t kMostPoints = 2048;

}  // namespace

Curve::Curve(std::string group, std::string name, CounterUnit unit, bool is_rate, Duration extent)
    : group_(std::move(group)),
      name_(std::move(name)),
      unit_(unit),
      is_rate_(is_rate),
      resolution_(extent / kMostPoints + Duration{1}) {}

void Curve::add(Time time, double value) {
  peak_ = std::max(peak_, value);
  lowest_ = std::min(lowest_, value);
  if (points_.empty() || time - points_.back().time >= resolution_) {
    points_.push_back({time, value, value, value});
  } else {
    Point& point = points_.back();
    point = {point.time, std::min(point.low, value), std::max(point.high, value), value};
  }
}

std::span<const Curve::Point> Curve::points(TimeRange range) const {
  auto first = std::ranges::upper_bound(points_, range.begin, {}, &Point::time);
  if (first != points_.begin()) --first;
  return {first, std::ranges::lower_bound(first, points_.end(), range.end, {}, &Point::time)};
}

std::string Curve::format(double value) const {
  if (is_rate_ && unit_ == CounterUnit::nanoseconds) return format_percent(value / 1e7);
  const auto whole = static_cast<uint64_t>(std::clamp(value, 0.0, 9e18));
  const std::string text = unit_ == CounterUnit::bytes ? format_size(whole)
                           : unit_ == CounterUnit::count
                               ? format_count(whole)
                               : format_duration(Duration{static_cast<int64_t>(whole)});
  return is_rate_ ? text + "/s" : text;
}

}  // namespace kreel::analyzer::timeline
