#pragma once

#include <string_view>

namespace kreel {

inline constexpr std::string_view kRecorderName = "kreel-record";

// A line on standard error.
void say(std::string_view message);
void warn(std::string_view message);

}  // namespace kreel
