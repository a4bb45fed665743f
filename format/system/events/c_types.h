// The kernel's names for integer types, as they appear in field declarations and in casts.
#pragma once

#include <optional>
#include <string_view>

#include "format/model/event_type.h"

namespace kreel {

struct IntegerType {
  uint8_t size = 4;
  bool is_signed = true;

  // Truncates `value` to this type's width, then sign- or zero-extends it to the 64 bits of a slot.
  constexpr uint64_t convert(uint64_t value) const {
    const unsigned spare = 64 - 8U * size;
    value <<= spare;
    return is_signed ? static_cast<uint64_t>(static_cast<int64_t>(value) >> spare) : value >> spare;
  }
  bool operator==(const IntegerType&) const = default;
};

constexpr bool is_integer_size(uint64_t size) { return size == 1 || size == 2 || size == 4 || size == 8; }

// The type of an integer field, or of an array's elements. An invalid size in a trace is treated as 8.
IntegerType element_type(const Field& field);

// Accepts names such as "unsigned long", "const u16", "__data_loc u64[]" and any pointer. Nothing if unknown.
std::optional<IntegerType> find_integer_type(std::string_view declaration, uint8_t long_size);

// The size of `long` on the recorded machine, as far as the type's fields show it; otherwise 8.
uint8_t infer_long_size(const EventType& type);

// The little-endian number in the first `size` bytes, up to 8. Bytes past the end of `bytes` read as 0.
uint64_t read_integer(std::string_view bytes, size_t size);

}  // namespace kreel
