#pragma once

#include <algorithm>
#include <cstdint>

namespace kreel {

// A stranger's numbers can be anything, and a sum that wrapped would look small.
constexpr uint64_t saturating_sum(uint64_t a, uint64_t b) { return a + std::min(b, UINT64_MAX - a); }

}  // namespace kreel
