#pragma once

#include <cstdint>
#include <optional>

#include "format/base/time.h"

namespace kreel {

// What an end frame says.
struct TraceEnd {
  Time time{};
  uint32_t index_size = 0;
  // Set if the output had no room for the last frames: their earliest time, and how many samples they held.
  std::optional<Time> dropped_from;
  uint64_t dropped = 0;
};

}  // namespace kreel
