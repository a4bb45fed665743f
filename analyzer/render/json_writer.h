// Appends JSON to a string. A general library would build a tree for each of millions of events, and refuses
// text that is not UTF-8, which a task's name need not be.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "analyzer/results/warning.h"

namespace kreel::analyzer {

// Adds the commas itself. The caller must balance the brackets.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);
  JsonWriter& key(std::string_view name);

  // A byte that is not UTF-8 becomes the four characters \xNN. Terminal control characters are escaped.
  JsonWriter& text(std::string_view bytes);
  JsonWriter& number(int64_t value);
  JsonWriter& number(uint64_t value);
  JsonWriter& number(double value);
  JsonWriter& address(uint64_t value);
  // Anything that is JSON already, such as "null".
  JsonWriter& literal(std::string_view json);
  // The keys "warnings" and "warning_codes", whose lists are in the same order.
  JsonWriter& warnings(std::span<const Warning> list);

  template <typename Texts>
  JsonWriter& texts(const Texts& list) {
    open('[');
    for (const auto& item : list) text(item);
    return close(']');
  }

 private:
  void separate();

  std::string& out_;
  bool needs_comma_ = false;
};

}  // namespace kreel::analyzer
