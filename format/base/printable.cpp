#include "format/base/printable.h"

#include <algorithm>
#include <cstdint>

#include "format/base/utf8.h"

namespace kreel {
namespace {

bool is_plain(char c) { return c >= ' ' && c <= '~'; }

// C1 controls, line and paragraph separators, and the marks that change the direction of text.
bool is_layout_control(int32_t code_point) {
  const auto within = [&](int32_t first, int32_t last) { return code_point >= first && code_point <= last; };
  return within(0x80, 0x9f) || within(0x200e, 0x200f) || within(0x2028, 0x202e) || within(0x2066, 0x2069) ||
         within(0xfffe, 0xffff);  // not characters; XML forbids them
}

void append_escape(std::string& out, char c) {
  constexpr std::string_view kHex = "0123456789abcdef";
  const auto byte = static_cast<uint8_t>(c);
  out += '\\';
  if (c == '\n' || c == '\t' || c == '\r') {
    out += c == '\n' ? 'n' : c == '\t' ? 't' : 'r';
  } else {
    out += {'x', kHex[byte >> 4], kHex[byte & 15]};
  }
}

}  // namespace

void append_printable(std::string& out, std::string_view text) {
  for (;;) {
    const auto plain = static_cast<size_t>(std::ranges::find_if_not(text, is_plain) - text.begin());
    out += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) return;
    const auto [bytes, code_point] = first_character(text);
    if (bytes.size() > 1 && !is_layout_control(code_point)) {
      out += bytes;
    } else {
      for (const char c : bytes) append_escape(out, c);
    }
    text.remove_prefix(bytes.size());
  }
}

std::string printable(std::string_view text) {
  std::string out;
  append_printable(out, text);
  return out;
}

std::string printable_lines(std::string_view text) {
  std::string out;
  for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    append_printable(out, text.substr(0, end));
    out += '\n';
  }
  append_printable(out, text);
  return out;
}

}  // namespace kreel
