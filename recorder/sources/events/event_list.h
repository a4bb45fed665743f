#pragma once

#include <string_view>

namespace kreel::recorder {

// Prints the events of this machine on standard output: all names, or for a pattern those that it matches,
// with their fields. A pattern without wildcards that names no event matches any part of a name.
void list_events(std::string_view pattern);

}  // namespace kreel::recorder
