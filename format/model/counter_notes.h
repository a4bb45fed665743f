// How counters are stored as notes. A sample is one group's notes at one time: those of the counters that
// changed, and then one that closes it. docs/reference/format.md has the rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace kreel::counter_notes {

// The name of the note that closes a sample. Its value numbers the group's samples, so that a reader notices
// a missing one, after which a counter that is not mentioned may have changed.
inline constexpr std::string_view kSampleEnd = "#";
// The value of a counter that no longer exists. No other is negative.
inline constexpr int64_t kGone = -1;

// Counters past this many in a group are left out, and counted in one more.
inline constexpr size_t kPerGroup = 1024;
inline constexpr std::string_view kOmitted = "omitted";
inline constexpr size_t kLongestName = 96;

// In TraceInfo::settings, if counters were recorded.
inline constexpr std::string_view kIntervalSetting = "counters.interval_ns";

}  // namespace kreel::counter_notes
