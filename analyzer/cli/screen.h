// Draws each text over the last, on the terminal that standard output is.
#pragma once

#include <string>

namespace kreel::analyzer {

bool can_redraw();

// What to print so that the screen shows as much of `text` as fits, with `footer` below it.
std::string draw_screen(std::string_view text, std::string_view footer);

// What to print for an empty screen, with the cursor at its top.
inline constexpr std::string_view kClearScreen = "\x1b[H\x1b[J";

}  // namespace kreel::analyzer
