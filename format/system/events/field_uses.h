// What a print format reveals about fields. Declarations alone cannot tell text from bytes, or a function's
// address from any other number.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace kreel {

struct FieldUse {
  bool as_text = false;    // given to %s
  bool as_bytes = false;   // dumped, indexed past 0 or given to %p, so bytes after a zero matter
  bool as_symbol = false;  // given to %pS or a similar conversion, unchanged except for casts
};

using FieldUses = std::map<std::string, FieldUse, std::less<>>;

FieldUses find_field_uses(std::string_view print_format);

}  // namespace kreel
