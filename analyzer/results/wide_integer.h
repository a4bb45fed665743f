// Holds the value of any field, signed or not, and the sum of any number of them.
#pragma once

#include "analyzer/results/report.h"

namespace kreel::analyzer {

__extension__ using WideInteger = __int128;

constexpr WideInteger widen(uint64_t bits, bool is_signed) {
  return is_signed ? WideInteger{static_cast<int64_t>(bits)} : WideInteger{bits};
}

// Exact while it fits 64 bits.
inline Value to_value(WideInteger number) {
  if (number < INT64_MIN || number > UINT64_MAX) return static_cast<double>(number);
  return number < 0 ? Value(static_cast<int64_t>(number)) : Value(static_cast<uint64_t>(number));
}

}  // namespace kreel::analyzer
