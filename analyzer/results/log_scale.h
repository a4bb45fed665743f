#pragma once

#include <bit>
#include <cstdint>

namespace kreel::analyzer {

// Cuts each power of two into 2^Bits equal buckets. Small values get a bucket each.
template <uint32_t Bits>
struct LogScale {
  static constexpr uint32_t kSteps = 1U << Bits;
  static constexpr uint32_t kBuckets = (65 - Bits) * kSteps;

  static constexpr uint32_t bucket_of(uint64_t value) {
    const auto shift = static_cast<uint32_t>(std::bit_width(value | kSteps)) - Bits - 1;
    return shift * kSteps + static_cast<uint32_t>(value >> shift);
  }

  // The least value in the bucket, or UINT64_MAX past the last bucket.
  static constexpr uint64_t low(uint32_t bucket) {
    if (bucket >= kBuckets) return UINT64_MAX;
    return bucket < kSteps ? bucket : uint64_t{kSteps + bucket % kSteps} << (bucket / kSteps - 1);
  }
};

}  // namespace kreel::analyzer
