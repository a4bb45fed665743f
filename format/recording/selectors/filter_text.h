#pragma once

#include <string>
#include <string_view>

namespace kreel {

// Joins two filters with &&. Either may be empty.
inline std::string join_filters(std::string_view first, std::string_view second) {
  if (first.empty() || second.empty()) return std::string(first.empty() ? second : first);
  return "(" + std::string(first) + ") && (" + std::string(second) + ")";
}

}  // namespace kreel
