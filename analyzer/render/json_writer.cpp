#include "analyzer/render/json_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "format/base/printable.h"
#include "format/base/utf8.h"

namespace kreel::analyzer {
namespace {

bool is_plain(char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; }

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
    const auto [character, code_point] = first_character(bytes);
    if (code_point < 0) {
      out_ += fmt::format("\\\\x{:02x}", static_cast<uint8_t>(bytes[0]));
    } else if (character == "\"" || character == "\\") {
      out_ += {'\\', character[0]};
    } else if (printable(character) == character) {
      out_ += character;
    } else {
      out_ += fmt::format("\\u{:04x}", code_point);
    }
    bytes.remove_prefix(character.size());
  }
  out_ += '"';
  return *this;
}

JsonWriter& JsonWriter::warnings(std::span<const Warning> list) {
  key("warnings").open('[');
  for (const Warning& warning : list) text(warning.text);
  close(']').key("warning_codes").open('[');
  for (const Warning& warning : list) text(to_string(warning.code));
  return close(']');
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

}  // namespace kreel::analyzer
