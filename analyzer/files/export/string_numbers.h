#pragma once

#include <map>
#include <string>

namespace kreel::analyzer {

// Gives each distinct string a number, from 1, for formats that have a string table.
class StringNumbers {
 public:
  // Returns the string's number. Calls `define(number, text)` if the string is new.
  template <typename Define>
  uint64_t of(const std::string& text, Define define) {
    const auto [entry, is_new] = numbers_.try_emplace(text, numbers_.size() + 1);
    if (is_new) define(entry->second, text);
    return entry->second;
  }

 private:
  std::map<std::string, uint64_t> numbers_;
};

}  // namespace kreel::analyzer
