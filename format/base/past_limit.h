// The error for a trace that exceeds one of the limits in limits.h.
#pragma once

#include "format/base/error.h"
#include "format/base/units.h"

namespace kreel {

// `things` names what is counted, such as "frames in a stack".
inline FormatError past_limit(uint64_t most, std::string_view things) {
  return FormatError("past the format's limit of " + format_count(most) + " " + std::string(things));
}

}  // namespace kreel
