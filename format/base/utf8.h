// Splits possibly invalid UTF-8 into characters, and measures its width in a terminal.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kreel {

// One character, or one byte that is not well-formed UTF-8.
struct Character {
  std::string_view bytes;
  int32_t code_point = -1;

  bool is_valid() const { return code_point >= 0; }
};

// `text` must not be empty.
Character first_character(std::string_view text);

// Appends valid UTF-8: a byte that is not becomes the four characters \xNN.
void append_utf8(std::string& out, std::string_view text);

// In terminal columns: a CJK character takes two, and a combining accent none.
size_t width_of(std::string_view text);

// The longest prefix of `text` that fits in `columns`.
std::string_view fit_to_width(std::string_view text, size_t columns);

}  // namespace kreel
