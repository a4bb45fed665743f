// Opens an untrusted path safely. Merely opening a FIFO or a device can block or have side effects, and so
// can reading some files in /proc and /sys.
#pragma once

#include <fcntl.h>

#include "format/base/file.h"

namespace kreel {

// Opens for reading. Returns an invalid descriptor unless the path leads to a regular, readable, non-empty
// file. `flags` may add O_NOFOLLOW. A relative path starts at `folder`.
UniqueFd open_regular_file(const std::string& path, int flags = 0, int folder = AT_FDCWD);

}  // namespace kreel
