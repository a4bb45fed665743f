#pragma once

#include "format/model/trace_info.h"

namespace kreel::recorder {

// The clock that the kernel stamps our events with.
Time now();
WallClock read_wall_clock();
// Converts a time of that clock to Unix time, which file timestamps use.
int64_t unix_ns(Time time = now());
// The CPU time that all threads of this process have used.
Duration process_cpu_time();
// The CPU time that a thread of this process has used; by default, the calling one.
Duration thread_cpu_time(Tid tid = {});

}  // namespace kreel::recorder
