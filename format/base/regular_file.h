// Opening a path that a stranger chose. Merely opening a FIFO or a device can block or have effects, and so
// can reading some files of /proc and /sys.
#pragma once

#include <fcntl.h>

#include "format/base/file.h"

namespace kreel {

// Opens for reading. Gives no descriptor unless the path leads to an ordinary, readable file that is not
// empty. `flags` may add O_NOFOLLOW; a relative path starts at `folder`.
UniqueFd open_regular_file(const std::string& path, int flags = 0, int folder = AT_FDCWD);

}  // namespace kreel
