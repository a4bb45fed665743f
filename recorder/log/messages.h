#pragma once

#include <string_view>

namespace kreel::recorder {

inline constexpr std::string_view kRecorderName = "kreel-record";

// Prints on standard output, with control characters made harmless.
void print_text(std::string_view text);
// These print a line on standard error.
void say(std::string_view message);
void warn(std::string_view message);
// Shows a line that the next status or message overwrites. Does so only on a terminal, and never blocks.
void show_status(std::string_view line);

}  // namespace kreel::recorder
