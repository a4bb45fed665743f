#pragma once

#include <string>
#include <string_view>

namespace kreel {

// Of ASCII letters only.
inline std::string to_upper(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return upper;
}

}  // namespace kreel
