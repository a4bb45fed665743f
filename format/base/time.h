#pragma once

#include <chrono>

namespace kreel {

using Duration = std::chrono::nanoseconds;

// The recorded machine's CLOCK_MONOTONIC.
struct TraceClock {
  using duration = Duration;
};
using Time = std::chrono::time_point<TraceClock, Duration>;

// Every time in a trace lies in [0, kEndOfTime], so that sums and differences of two cannot overflow.
inline constexpr Time kEndOfTime{Duration{(int64_t{1} << 62) - 1}};

constexpr Time time_from_ns(int64_t ns) { return Time{Duration{ns}}; }
constexpr int64_t to_ns(Time time) { return time.time_since_epoch().count(); }

// The time from `begin` to `end`, or 0 if negative: in a pipe, a late event can arrive out of order.
constexpr Duration elapsed(Time begin, Time end) { return end > begin ? end - begin : Duration::zero(); }

// The half-open range [begin, end). The default range contains every valid time.
struct TimeRange {
  Time begin{};
  Time end = kEndOfTime + Duration{1};

  constexpr bool contains(Time time) const { return begin <= time && time < end; }
  // Whether any of [first, last] lies inside.
  constexpr bool touches(Time first, Time last) const { return first < end && last >= begin; }
  bool operator==(const TimeRange&) const = default;
};

}  // namespace kreel
