// The number that delay= or num= names, and its unit.
#pragma once

#include <algorithm>

#include "analyzer/results/wide_integer.h"
#include "format/model/event.h"

namespace kreel::analyzer {

// "ns", "us", "ms" or "s"; "none" gives 0. Throws UsageError.
Duration parse_time_unit(std::string_view text);

// The time unit of a field, if its name shows it or the event is a known one. Otherwise 0.
Duration time_unit_of(const EventType& type, const Field& field);

struct NumberField {
  const Field* field = nullptr;
  bool is_signed = false;
  int64_t scale = 1;

  // Returns the scaled value, clamped so that its magnitude fits in 64 bits.
  WideInteger of(const Event& event) const {
    // Only a field that the kernel declares as signed is stored sign-extended, so extend it here.
    const int spare = is_signed && field->element_size > 0 ? std::max(0, 64 - 8 * field->element_size) : 0;
    const WideInteger value = widen(event.record.integer(*field) << spare, is_signed) >> spare;
    return std::clamp<WideInteger>(value * scale, -WideInteger{UINT64_MAX}, UINT64_MAX);
  }
};

}  // namespace kreel::analyzer
