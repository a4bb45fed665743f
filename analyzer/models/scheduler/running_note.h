// A CPU that never switches tasks, as in a lockup, has no event that says what runs there. `kreel cut` writes
// that in notes at the start of the new trace.
#pragma once

#include "format/model/event_type.h"

namespace kreel::analyzer {

// "kreel:running", with the field cpu. The note's task is the one that runs there.
inline EventType make_running_type() {
  EventType type{.name = "kreel:running", .source = EventSource::note};
  type.add_field({.name = "cpu", .c_type = "u32", .element_size = sizeof(uint32_t)});
  return type;
}

}  // namespace kreel::analyzer
