#pragma once

#include <string_view>

namespace kreel::recorder {

inline constexpr std::string_view kRecorderName = "kreel-record";

// A line on standard error.
void say(std::string_view message);
void warn(std::string_view message);
// On a terminal only: a line that the next one, or the next message, replaces. Never waits.
void show_status(std::string_view line);

}  // namespace kreel::recorder
