#include "analyzer/results/calendar.h"

#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>

#include "format/base/error.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

absl::Time to_calendar(const WallClock& clock, Time time) {
  return absl::FromUnixNanos(clock.unix_ns) + absl::FromChrono(time - clock.time);
}

std::optional<absl::Time> parse_date_and_time(const std::string& text, absl::TimeZone zone) {
  for (const char* format :
       {"%Y-%m-%d %H:%M:%E*S %Ez", "%Y-%m-%d %H:%M:%E*S", "%Y-%m-%d %H:%M %Ez", "%Y-%m-%d %H:%M"}) {
    absl::Time time;
    if (absl::ParseTime(format, text, zone, &time, nullptr)) return time;
  }
  return std::nullopt;
}

}  // namespace

std::string format_wall_time(const WallClock& clock, Time time) {
  if (clock.unix_ns == 0) return "";
  const std::string text = absl::FormatTime("%Y-%m-%d %H:%M:%E3S %Ez", to_calendar(clock, time),
                                            absl::FixedTimeZone(clock.utc_offset_seconds));
  return clock.zone.empty() ? text : text + " (" + clock.zone + ")";
}

std::string format_iso_time(const WallClock& clock, Time time) {
  if (clock.unix_ns == 0) return "";
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E6S%Ez", to_calendar(clock, time),
                          absl::FixedTimeZone(clock.utc_offset_seconds));
}

std::string format_time_of_day(const WallClock& clock, Time time) {
  return absl::FormatTime("%H:%M:%E9S", to_calendar(clock, time),
                          absl::FixedTimeZone(clock.utc_offset_seconds));
}

Time parse_wall_time(const WallClock& clock, std::string_view text, Time near) {
  if (clock.unix_ns == 0)
    throw UsageError("the trace has no wall clock; give a time from its start, such as 1.5s");
  const absl::TimeZone zone = absl::FixedTimeZone(clock.utc_offset_seconds);
  // What format_wall_time prints can be pasted back.
  std::string plain(trim(text.substr(0, text.find('('))));
  if (plain.ends_with("UTC")) plain.replace(plain.size() - 3, 3, "Z");
  std::ranges::replace(plain, 'T', ' ');

  const absl::Time reference = to_calendar(clock, near);
  auto time = parse_date_and_time(plain, zone);
  if (!time) {
    time = parse_date_and_time(absl::FormatTime("%Y-%m-%d ", reference, zone) + plain, zone);
    if (time && *time - reference > absl::Hours(12)) *time -= absl::Hours(24);
    if (time && reference - *time > absl::Hours(12)) *time += absl::Hours(24);
  }
  if (!time) {
    throw UsageError(
        fmt::format("'{}' is not a time; write one such as 14:05:09 or '2026-03-01 14:05:09 +01:00'", text));
  }
  const absl::Duration since_zero = *time - to_calendar(clock, Time{});
  return time_from_ns(
      std::clamp<int64_t>(absl::ToInt64Nanoseconds(since_zero), -to_ns(kEndOfTime), to_ns(kEndOfTime)));
}

}  // namespace kreel::analyzer
