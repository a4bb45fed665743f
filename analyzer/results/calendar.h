// Trace times as dates, in the zone of the recorded machine.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "format/model/trace_info.h"

namespace kreel::analyzer {

// "2026-03-01 14:05:09.250 +01:00 (CET)", or "" if the trace has no wall clock.
std::string format_wall_time(const WallClock& clock, Time time);

// "2026-03-01T14:05:09.250000+01:00" as in RFC 3339, or "".
std::string format_iso_time(const WallClock& clock, Time time);

// Nanoseconds since 1970. Nothing if the trace has no wall clock.
inline std::optional<int64_t> to_unix_ns(const WallClock& clock, Time time) {
  const uint64_t sum = static_cast<uint64_t>(clock.unix_ns) + static_cast<uint64_t>(to_ns(time)) -
                       static_cast<uint64_t>(to_ns(clock.time));
  return clock.unix_ns == 0 ? std::nullopt : std::optional(static_cast<int64_t>(sum));
}

// "14:05:09.250000000"
std::string format_time_of_day(const WallClock& clock, Time time);

// How to print times: as clock times if `clock` is set, and otherwise counted from `origin`.
struct TimeLabels {
  // NOLINTNEXTLINE(google-explicit-constructor): most callers have only an origin
  TimeLabels(Time origin_time, const WallClock* wall_clock = nullptr)
      : origin(origin_time), clock(wall_clock) {}

  Time origin;
  const WallClock* clock;
};

// Parses "2026-03-01 14:05:09.25", also with a T, without seconds, or with Z or an offset (the default is the
// recorded machine's zone). "14:05:09" is taken on the day that puts it nearest to `near`. The result may be
// negative. Throws UsageError.
Time parse_wall_time(const WallClock& clock, std::string_view text, Time near);

}  // namespace kreel::analyzer
