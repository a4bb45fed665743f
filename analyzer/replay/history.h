// What was done to a trace after it was recorded. Each is the name of an entry in TraceInfo::settings.
#pragma once

#include <string_view>

namespace kreel::analyzer::history {

inline constexpr std::string_view kPrefix = "history.";
inline constexpr std::string_view kCut = "history.cut";
inline constexpr std::string_view kImported = "history.imported";
inline constexpr std::string_view kRedacted = "history.redacted";
inline constexpr std::string_view kRepaired = "history.repaired";
// The trace is a copy of an unfinished one, so some CPUs' last events may be missing.
inline constexpr std::string_view kWasUnfinished = "history.was_unfinished";

}  // namespace kreel::analyzer::history
