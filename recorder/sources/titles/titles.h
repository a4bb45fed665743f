#pragma once

#include <memory>

#include "recorder/sources/extension.h"

namespace kreel::recorder {

// For --titles: writes the command line of each process that has events, as `ps` would show it.
std::unique_ptr<Extension> make_title_recorder();

}  // namespace kreel::recorder
