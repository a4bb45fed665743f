#pragma once

#include <cstdint>

namespace kreel {

// How hard a writer searches for each column's smallest coding. `thorough` is too slow for recording.
enum class Effort : uint8_t { quick, thorough };

}  // namespace kreel
