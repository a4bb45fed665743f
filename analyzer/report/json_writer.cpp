#include "analyzer/report/json_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "format/base/printable.h"

namespace kreel {
namespace {

bool is_plain(char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; }

// Of a character of up to three bytes.
uint32_t code_point(std::string_view character) {
  uint32_t code =
      static_cast<uint8_t>(character[0]) & (character.size() == 1 ? 0x7fu : 0xffu >> (character.size() + 1));
  for (const char c : character.substr(1)) code = code << 6 | (static_cast<uint8_t>(c) & 0x3fu);
  return code;
}

}  // namespace

void JsonWriter::separate() {
  if (std::exchange(needs_comma_, true)) out_ += ',';
}

JsonWriter& JsonWriter::open(char bracket) {
  separate();
  out_ += bracket;
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  out_ += bracket;
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  text(name);
  out_ += ':';
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::text(std::string_view bytes) {
  separate();
  out_ += '"';
  for (;;) {
    const auto plain = static_cast<size_t>(std::ranges::find_if_not(bytes, is_plain) - bytes.begin());
    out_ += bytes.substr(0, plain);
    bytes.remove_prefix(plain);
    if (bytes.empty()) break;
    const std::string_view character = bytes.substr(0, utf8_length(bytes));
    if (character.empty()) {
      out_ += fmt::format("\\\\x{:02x}", static_cast<uint8_t>(bytes[0]));
    } else if (character == "\"" || character == "\\") {
      out_ += {'\\', character[0]};
    } else if (printable(character) == character) {
      out_ += character;
    } else {
      out_ += fmt::format("\\u{:04x}", code_point(character));
    }
    bytes.remove_prefix(std::max<size_t>(1, character.size()));
  }
  out_ += '"';
  return *this;
}

JsonWriter& JsonWriter::number(int64_t value) {
  const fmt::format_int digits(value);
  return literal({digits.data(), digits.size()});
}

JsonWriter& JsonWriter::number(uint64_t value) {
  const fmt::format_int digits(value);
  return literal({digits.data(), digits.size()});
}

JsonWriter& JsonWriter::number(double value) {
  return literal(std::isfinite(value) ? fmt::format("{}", value) : "null");
}

JsonWriter& JsonWriter::address(uint64_t value) {
  separate();
  fmt::format_to(std::back_inserter(out_), "\"{:#x}\"", value);
  return *this;
}

JsonWriter& JsonWriter::literal(std::string_view json) {
  separate();
  out_ += json;
  return *this;
}

}  // namespace kreel
