#pragma once

#include "format/model/event_type.h"

namespace kreel {

inline constexpr size_t kLongestTitle = 256;

// "kreel:title", with the field text: the command line that `ps` would show for the note's process.
inline EventType make_title_type() {
  EventType type{.name = "kreel:title", .source = EventSource::note};
  type.add_field(
      {.name = "text", .c_type = "__data_loc char[]", .kind = FieldKind::string, .element_size = 1});
  return type;
}

}  // namespace kreel
