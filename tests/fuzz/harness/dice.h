// Seeded choices, the same with every standard library.
#pragma once

#include <cstdint>
#include <iterator>
#include <random>
#include <string_view>

#include "format/base/bytes.h"

namespace kreel::fuzz {

class Dice {
 public:
  explicit Dice(uint64_t seed) : random_(seed) {}
  explicit Dice(ByteSpan input) : random_(std::hash<std::string_view>()(as_text(input))) {}

  uint64_t below(uint64_t count) { return random_() % count; }
  bool one_in(uint64_t count) { return below(count) == 0; }

  // `items` is not empty.
  template <typename Items>
  auto& pick(Items& items) {
    return *std::next(std::begin(items), below(std::size(items)));
  }

  // Next to a power of two, or to its negative: where sums, shifts and conversions go wrong.
  uint64_t extreme() {
    constexpr int kBits[] = {0, 0, 1, 6, 8, 16, 31, 32, 62, 63, 63};
    const uint64_t near = (uint64_t{1} << (one_in(4) ? below(64) : pick(kBits))) - below(2);
    return one_in(3) ? -near : near;
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace kreel::fuzz
