// The `field:` lines of an event format. This is the only place that calls libtraceevent.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "format/system/events/event_format.h"

namespace kreel {

struct FieldDeclaration {
  std::string name;
  std::string c_type;
  FieldPlace place;
  bool is_signed = false;
  bool is_array = false;
  uint32_t length = 0;  // of a fixed array; 0 if it is not stated as a number
};

// Each line is checked before libtraceevent sees it. Throws Error.
std::vector<FieldDeclaration> parse_field_declarations(std::span<const std::string_view> lines);

}  // namespace kreel
