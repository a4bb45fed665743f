// What sort of thing a report's value is, for those that make one or lay one out.
#pragma once

#include "analyzer/report/report.h"

namespace kreel {

inline Value text_or_null(std::string_view text) { return text.empty() ? Value{} : Value{text}; }

// Words are set to the left of their column, and figures to the right.
inline bool is_words(const Value& value) {
  return value.get<std::string>() != nullptr || value.get<std::vector<std::string>>() != nullptr ||
         value.get<bool>() != nullptr;
}

}  // namespace kreel
