#pragma once

#include "format/model/trace_info.h"

namespace kreel {

// The clock that the kernel stamps our events with.
Time now();
WallClock read_wall_clock();
// The CPU time that the calling thread has used.
Duration thread_cpu_time();

}  // namespace kreel
