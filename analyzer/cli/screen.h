// Redraws a full screen of text in place, when standard output is a terminal.
#pragma once

#include <string>

namespace kreel::analyzer {

bool can_redraw();

// What to print so that the screen shows as much of `text` as fits, with `footer` below it.
std::string draw_screen(std::string_view text, std::string_view footer);

// Clears the screen and moves the cursor to the top.
inline constexpr std::string_view kClearScreen = "\x1b[H\x1b[J";

}  // namespace kreel::analyzer
