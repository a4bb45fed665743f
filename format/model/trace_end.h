#pragma once

#include <cstdint>
#include <optional>

#include "format/base/time.h"

namespace kreel {

// What an end frame says.
struct TraceEnd {
  Time time{};
  uint32_t index_size = 0;
  // If the output had no room for the last frames: the time of the earliest thing in them, and their samples.
  std::optional<Time> dropped_from;
  uint64_t dropped = 0;
};

}  // namespace kreel
