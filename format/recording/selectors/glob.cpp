#include "format/recording/selectors/glob.h"

#include <cstdint>
#include <optional>

namespace kreel {
namespace {

// One element of a pattern, other than `*`, tried against one character.
struct Attempt {
  size_t length;
  bool matched;
};

// `pattern` starts with '['. The first member of a class may be ']'.
std::optional<Attempt> try_class(std::string_view pattern, uint8_t c) {
  const bool inverted = pattern.starts_with("[!");
  bool found = false;
  for (size_t i = inverted ? 2 : 1; i + 1 < pattern.size();) {
    const bool is_range = pattern[i + 1] == '-' && i + 2 < pattern.size() && pattern[i + 2] != ']';
    const size_t last = is_range ? i + 2 : i;
    found |= static_cast<uint8_t>(pattern[i]) <= c && c <= static_cast<uint8_t>(pattern[last]);
    i = last + 1;
    if (i < pattern.size() && pattern[i] == ']') return Attempt{i + 1, found != inverted};
  }
  return std::nullopt;
}

Attempt try_element(std::string_view pattern, char c) {
  if (pattern[0] == '?') return {1, true};
  if (pattern[0] == '\\') return {2, pattern.size() > 1 && pattern[1] == c};
  if (pattern[0] == '[') {
    if (const auto attempt = try_class(pattern, static_cast<uint8_t>(c))) return *attempt;
  }
  return {1, pattern[0] == c};
}

}  // namespace

bool glob_matches(std::string_view pattern, std::string_view text) {
  // Backtracking to the latest star is enough, because it can match whatever an earlier star could.
  std::optional<std::string_view> after_star;
  size_t star_end = 0;
  for (size_t at = 0; at < text.size();) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      after_star = pattern;
      star_end = at;
      continue;
    }
    const Attempt attempt = pattern.empty() ? Attempt{0, false} : try_element(pattern, text[at]);
    if (attempt.matched) {
      pattern.remove_prefix(attempt.length);
      ++at;
    } else if (after_star) {
      pattern = *after_star;
      at = ++star_end;
    } else {
      return false;
    }
  }
  while (pattern.starts_with('*')) pattern.remove_prefix(1);
  // As in the kernel, a trailing backslash escapes the terminating zero byte, and so matches the text's end.
  return pattern.empty() || pattern == "\\";
}

}  // namespace kreel
