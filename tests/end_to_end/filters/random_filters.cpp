#include "random_filters.h"

#include <fmt/core.h>

namespace kreel::test {

std::string RandomFilters::expression(int depth) {
  if (depth == 0 || below(3) == 0) return pick({"", "", "", "!", "!!"}) + comparison();
  std::string text = expression(depth - 1);
  for (size_t more = 1 + below(2); more > 0; --more) {
    text += pick({"&&", "||", " && ", " || "});
    text += expression(depth - 1);
  }
  return below(3) == 0 ? text : pick({"(", "!(", "! ( "}) + text + ")";
}

std::string RandomFilters::comparison() {
  const auto& [name, values] = *std::next(seen_.begin(), static_cast<long>(below(seen_.size())));
  if (values.texts.empty()) {
    const std::string op = pick({"==", "!=", "<", " <= ", ">", ">=", " & "});
    return name + op + number_near(pick(values.numbers));
  }
  const std::string op = pick({"==", " != ", "~", " ~ ", "~"});
  const std::string text = pick(values.texts);
  const std::string quote = pick({"\"", "'"});
  return name + op + quote + (below(4) == 0 ? text : pattern_near(text)) + quote;
}

std::string RandomFilters::number_near(uint64_t value) {
  if (below(3) == 0) value += below(3) - 1;
  // Bits above the field's width, and its sign bit.
  if (below(10) == 0) value ^= uint64_t{1} << pick(std::vector{7, 8, 15, 16, 31, 32});
  const auto as_signed = static_cast<int64_t>(value);
  if (as_signed < 0 && below(8) != 0)
    return pick({std::to_string(as_signed), fmt::format("-0x{:x}", 0 - value)});
  return pick({std::to_string(value), fmt::format("0x{:x}", value), fmt::format("0X{:X}", value),
               fmt::format("0{:o}", value)});
}

std::string RandomFilters::pattern_near(std::string text) {
  for (size_t edits = 1 + below(2); edits > 0; --edits) {
    const size_t at = below(text.size() + 1);
    const size_t kind = below(5);
    if (kind == 0) {
      text = text.substr(0, at) + "*";
    } else if (kind == 1) {
      text = "*" + text.substr(at);
    } else {
      const std::string c = text.substr(at, 1);
      text.replace(
          at, 1,
          pick({"?", "*", "[a-m]", "[!a-m]", "[" + c + "-]", "[]" + c + "]", "\\" + c, "[", "\\", ""}));
    }
  }
  return below(6) == 0 ? "!" + text : text;
}

std::string RandomFilters::next_mistyped() {
  std::string text = expression(1);
  const size_t at = below(text.size());
  const size_t dropped = below(2);
  return text.replace(at, dropped,
                      pick({"", " ", "(", ")", "!", "&", "|", "=", "~", "\"", "-", "9", "x", "<"}));
}

}  // namespace kreel::test
