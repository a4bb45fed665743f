// Text from a trace or from the kernel can contain any bytes. These functions make it safe to show.
#pragma once

#include <string>
#include <string_view>

namespace kreel {

// Appends `text` as valid UTF-8 on one line. Control characters, those that reorder or break a line, and
// bytes that are not UTF-8 become \n, \t, \r or \xNN.
void append_printable(std::string& out, std::string_view text);
std::string printable(std::string_view text);

// Like printable(), but keeps line feeds, for a message of several lines.
std::string printable_lines(std::string_view text);

}  // namespace kreel
