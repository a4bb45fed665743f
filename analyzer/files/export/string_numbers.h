#pragma once

#include <map>
#include <string>

namespace kreel::analyzer {

// Numbers texts from 1, for the formats that state each text once.
class StringNumbers {
 public:
  // Calls `define(number, text)` the first time.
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
