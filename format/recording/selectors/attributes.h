// The attributes that a selector may carry, and the values that each takes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kreel {

enum class AttributeValue : uint8_t {
  none,
  count,          // a whole number above 0
  text,           // any non-empty text
  role,           // "alloc" or "free"
  number_field,   // a field that holds a number
  number_fields,  // several, joined by '+'; repeating the attribute adds to them
  key_fields,     // any fields, or cpu, pid, tid or comm, joined by '+'
};

struct Attribute {
  std::string_view name;
  AttributeValue value;
  std::string_view example;
};

const Attribute* find_attribute(std::string_view name);
std::vector<std::string> attribute_names();

// Whether `value` has the right form. Fields are looked for later, when the event's type is known.
bool accepts(const Attribute& attribute, std::string_view value);

}  // namespace kreel
