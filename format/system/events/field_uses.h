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
  bool as_bytes = false;   // dumped, indexed past its start or given to %p: what follows a zero matters
  bool as_symbol = false;  // given to %pS or its like, with nothing but casts
};

using FieldUses = std::map<std::string, FieldUse, std::less<>>;

FieldUses find_field_uses(std::string_view print_format);

}  // namespace kreel
