// Classes of characters, and upper and lower case. Unlike <cctype>, these know only ASCII whatever the
// locale, and take any byte.
#pragma once

#include <string>
#include <string_view>

namespace kreel {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }
// Of a name in C or SQL.
constexpr bool is_word_character(char c) { return is_alphanumeric(c) || c == '_'; }
constexpr bool is_quote(char c) { return c == '"' || c == '\''; }

constexpr char upper_case(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }
constexpr char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

inline std::string to_upper(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = upper_case(c);
  return upper;
}

inline std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = lower_case(c);
  return lower;
}

}  // namespace kreel
