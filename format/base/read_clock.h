#pragma once

#include <ctime>

#include "format/base/time.h"

namespace kreel {

// Of the machine that this runs on. 0 if it has no such clock. Safe in a signal handler.
inline Duration read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

}  // namespace kreel
