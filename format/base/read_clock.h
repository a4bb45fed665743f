#pragma once

#include <ctime>

#include "format/base/time.h"

namespace kreel {

// Reads a clock of the local machine. Returns 0 if there is no such clock. Safe in a signal handler.
inline Duration read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

}  // namespace kreel
