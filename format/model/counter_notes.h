// How counters are stored as notes. A sample is one group's notes at one time: one for each counter that
// changed, and then a closing note. docs/reference/format.md has the rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace kreel::counter_notes {

// The name of the closing note. Its value is the sample's sequence number in the group, so a reader can
// detect a missing sample, in which any counter may have changed.
inline constexpr std::string_view kSampleEnd = "#";
// The value of a counter that no longer exists. All other values are 0 or more.
inline constexpr int64_t kGone = -1;

// A group keeps at most this many counters. The extra counter kOmitted says how many were left out.
inline constexpr size_t kPerGroup = 1024;
inline constexpr std::string_view kOmitted = "omitted";
inline constexpr size_t kLongestName = 96;

// In TraceInfo::settings, if counters were recorded.
inline constexpr std::string_view kIntervalSetting = "counters.interval_ns";

}  // namespace kreel::counter_notes
