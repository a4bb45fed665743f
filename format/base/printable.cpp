#include "format/base/printable.h"

#include <algorithm>
#include <cstdint>

namespace kreel {
namespace {

bool is_plain(char c) { return c >= ' ' && c <= '~'; }

// C1 controls, line and paragraph separators, and the marks that change the direction of text.
bool is_layout_control(std::string_view character) {
  const auto within = [&](std::string_view first, std::string_view last) {
    return character >= first && character <= last;
  };
  return within("\xc2\x80", "\xc2\x9f") || within("\xe2\x80\x8e", "\xe2\x80\x8f") ||
         within("\xe2\x80\xa8", "\xe2\x80\xae") || within("\xe2\x81\xa6", "\xe2\x81\xa9") ||
         within("\xef\xbf\xbe", "\xef\xbf\xbf");  // not characters; XML forbids them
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

size_t utf8_length(std::string_view text) {
  if (text.empty()) return 0;
  const auto byte = [&](size_t i) { return static_cast<uint8_t>(text[i]); };
  const uint8_t lead = byte(0);
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (text.size() < length) return 0;
  // The second byte's range rules out overlong forms, surrogates and values past U+10FFFF.
  const uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  const uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  if (byte(1) < low || byte(1) > high) return 0;
  for (size_t i = 2; i < length; ++i) {
    if ((byte(i) & 0xc0) != 0x80) return 0;
  }
  return length;
}

void append_printable(std::string& out, std::string_view text) {
  for (;;) {
    const auto plain = static_cast<size_t>(std::ranges::find_if_not(text, is_plain) - text.begin());
    out += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) return;
    const std::string_view character = text.substr(0, std::max<size_t>(1, utf8_length(text)));
    if (character.size() > 1 && !is_layout_control(character)) {
      out += character;
    } else {
      for (const char c : character) append_escape(out, c);
    }
    text.remove_prefix(character.size());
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
