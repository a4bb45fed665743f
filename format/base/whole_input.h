#pragma once

#include <optional>
#include <string>

namespace kreel {

// All that `fd` gives, or nothing if that is over `most` bytes: a device or a pipe may have no end. `name` is
// the file's name in an error.
std::optional<std::string> read_whole_input(int fd, size_t most, std::string_view name);

}  // namespace kreel
