#pragma once

#include <span>

#include "recorder/sources/extension.h"

namespace kreel::recorder {

// Warns if a recorded process maps an allocator other than the `probed` files.
std::unique_ptr<Extension> make_allocator_watch(std::span<const std::string> probed);

}  // namespace kreel::recorder
