// Trace times as dates, in the zone of the recorded machine.
#pragma once

#include <string>
#include <string_view>

#include "format/model/trace_info.h"

namespace kreel::analyzer {

// "2026-03-01 14:05:09.250 +01:00 (CET)", or "" if the trace has no wall clock.
std::string format_wall_time(const WallClock& clock, Time time);

// "14:05:09.250000000"
std::string format_time_of_day(const WallClock& clock, Time time);

// How an answer gives times: as counted from `origin` or, to whoever asked by the clock, by `clock`.
struct TimeLabels {
  // NOLINTNEXTLINE(google-explicit-constructor): most callers have only an origin
  TimeLabels(Time origin_time, const WallClock* wall_clock = nullptr)
      : origin(origin_time), clock(wall_clock) {}

  Time origin;
  const WallClock* clock;
};

// Reads "2026-03-01 14:05:09.25" (or with a T; the seconds are optional; then Z or an offset, if it is not in
// the recorded machine's zone) and "14:05:09", which is taken on the day that puts it nearest to `near`.
// It may be before time 0. Throws UsageError.
Time parse_wall_time(const WallClock& clock, std::string_view text, Time near);

}  // namespace kreel::analyzer
