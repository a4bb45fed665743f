#pragma once

#include <optional>
#include <string>

namespace kreel {

// Reads `fd` to its end. Returns nothing past `most` bytes, as a pipe may never end. `name` is for errors.
std::optional<std::string> read_whole_input(int fd, size_t most, std::string_view name);

}  // namespace kreel
