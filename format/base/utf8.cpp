#include "format/base/utf8.h"

#include <fmt/core.h>
#include <utf8proc.h>

namespace kreel {
namespace {

size_t columns_of(Character character) {
  return character.is_valid() ? static_cast<size_t>(utf8proc_charwidth(character.code_point)) : 1;
}

}  // namespace

Character first_character(std::string_view text) {
  int32_t code_point = -1;
  const auto length = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()),
                                       static_cast<utf8proc_ssize_t>(text.size()), &code_point);
  return {text.substr(0, length > 0 ? static_cast<size_t>(length) : 1), code_point};
}

void append_utf8(std::string& out, std::string_view text) {
  char bits = 0;
  for (const char c : text) bits |= c;
  if ((bits & 0x80) == 0) return void(out += text);
  while (!text.empty()) {
    const Character character = first_character(text);
    out += character.is_valid() ? std::string(character.bytes)
                                : fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
    text.remove_prefix(character.bytes.size());
  }
}

size_t width_of(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    const Character character = first_character(text);
    width += columns_of(character);
    text.remove_prefix(character.bytes.size());
  }
  return width;
}

std::string_view fit_to_width(std::string_view text, size_t columns) {
  size_t size = 0;
  while (size < text.size()) {
    const Character character = first_character(text.substr(size));
    if (columns_of(character) > columns) break;
    columns -= columns_of(character);
    size += character.bytes.size();
  }
  return text.substr(0, size);
}

}  // namespace kreel
