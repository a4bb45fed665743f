// What the recorder's own BPF programs need of the kernel, beyond BTF.
#pragma once

#include <string_view>

#include "recorder/machine/tracefs.h"

namespace kreel::recorder {

// Each says what a recording lacks on this kernel, and is empty if it lacks nothing.
std::string_view lack_of_lock_holders(Tracefs& tracefs);
std::string_view lack_of_leak_samples();

}  // namespace kreel::recorder
