// Makes a well-formed trace that no kernel would write. Changing bytes seldom gets that far.
#pragma once

#include <string_view>

#include "format/file/read/trace_reader.h"

namespace kreel::fuzz {

// In the texts that a distortion plants. No markup may hold it as it is.
inline constexpr std::string_view kPlantedTag = "<x-planted";

// An unpacked copy, with changes to its description, events, tasks, times and gaps. Throws Error.
Bytes distort(const TraceReader& trace, uint64_t seed);

}  // namespace kreel::fuzz
