#pragma once

#include <algorithm>
#include <cstdint>

namespace kreel {

// For numbers from an untrusted file, where a sum that wrapped around would look small.
constexpr uint64_t saturating_sum(uint64_t a, uint64_t b) { return a + std::min(b, UINT64_MAX - a); }

}  // namespace kreel
