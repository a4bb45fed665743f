// Splitting, trimming and matching text.
#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kreel {

// Whether `c` can be part of an identifier in C or SQL.
bool is_word_character(char c);
inline bool is_quote(char c) { return c == '"' || c == '\''; }

// These five wrap Abseil, whose string_view is not std::string_view in Debian's build. ASCII only.
std::string to_upper(std::string_view text);
std::string to_lower(std::string_view text);

std::string_view trim(std::string_view text);

// Keeps empty parts: "a,,b" has three. An empty text has none.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(std::span<const std::string> parts, std::string_view separator);

// The whole of `text` as an integer, or nothing.
template <typename T>
std::optional<T> to_integer(std::string_view text, int base = 10) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// The candidate that `name` is most likely a misspelling of, if any is close.
std::optional<std::string> nearest_name(std::string_view name, std::span<const std::string> candidates);

// "; did you mean 'NAME'?" for the end of a message, or "".
std::string did_you_mean(std::string_view name, std::span<const std::string> candidates);

}  // namespace kreel
