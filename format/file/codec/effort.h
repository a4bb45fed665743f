#pragma once

#include <cstdint>

namespace kreel {

// How hard a writer looks for each column's smallest form. `thorough` is too slow to record with.
enum class Effort : uint8_t { quick, thorough };

}  // namespace kreel
