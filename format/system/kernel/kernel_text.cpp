#include "format/system/kernel/kernel_text.h"

#include <algorithm>

#include "format/base/strings.h"

namespace kreel {
namespace {

// Labels for function padding and section boundaries. Treated as symbols, they would hide real functions.
bool is_mere_label(std::string_view name) {
  return name.starts_with("__pfx_") || name.starts_with("__cfi_") || name.starts_with('$') ||
         name.starts_with(".L") || name.ends_with("_text_start") || name.ends_with("_text_end");
}

std::string unescaped(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    const char next = text[i] == '\\' && i + 1 < text.size() ? text[i + 1] : '\0';
    const char meant = next == 'n' ? '\n' : next == 't' ? '\t' : next == '"' ? '"' : '\0';
    plain += meant != '\0' ? meant : text[i];
    i += meant != '\0' ? 1 : 0;
  }
  return plain;
}

}  // namespace

std::string_view take_word(std::string_view& text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; };
  const auto* first = std::ranges::find_if_not(text, is_blank);
  const auto* last = std::find_if(first, text.end(), is_blank);
  text = {last, text.end()};
  return {first, last};
}

uint64_t parse_hex(std::string_view text) {
  return to_integer<uint64_t>(text.substr(text.starts_with("0x") ? 2 : 0), 16).value_or(0);
}

std::string_view unbracketed(std::string_view word) {
  return word.size() < 2 ? "" : word.substr(1, word.size() - 2);
}

KallsymsLine parse_kallsyms_line(std::string_view line) {
  KallsymsLine symbol{parse_hex(take_word(line)), take_word(line).find_first_of("tTwW") == 0, take_word(line),
                      unbracketed(take_word(line))};
  if (is_mere_label(symbol.name)) symbol.address = 0;
  return symbol;
}

std::pair<uint64_t, std::string> parse_printk_formats_line(std::string_view line) {
  const uint64_t address = parse_hex(take_word(line));
  take_word(line);
  return {address, unescaped(unbracketed(trim(line)))};
}

}  // namespace kreel
