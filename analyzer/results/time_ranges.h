// Arithmetic on ranges of time.
#pragma once

#include <algorithm>

#include "format/base/time.h"

namespace kreel::analyzer {

constexpr Duration length_of(TimeRange range) { return elapsed(range.begin, range.end); }
// Its end may lie before its beginning. It is then empty.
constexpr TimeRange intersection(TimeRange a, TimeRange b) {
  return {std::max(a.begin, b.begin), std::min(a.end, b.end)};
}
constexpr TimeRange hull(TimeRange a, TimeRange b) {
  return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}
constexpr TimeRange widened(TimeRange range, Duration margin) {
  return {std::max(range.begin - margin, Time{}), std::min(range.end + margin, TimeRange{}.end)};
}

// Estimates are reckoned in nanoseconds as real numbers.
constexpr double nanoseconds_in(TimeRange range) { return static_cast<double>(length_of(range).count()); }
constexpr Duration to_duration(double nanoseconds) {
  return Duration(static_cast<int64_t>(std::clamp(nanoseconds + 0.5, 0.0, 4e18)));
}

}  // namespace kreel::analyzer
