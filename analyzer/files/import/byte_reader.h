#pragma once

#include <utility>

#include "format/base/bytes.h"
#include "format/base/error.h"

namespace kreel::analyzer::perf_data {

// Reads the members of a record or a section in order. Throws FormatError if too few bytes are left.
class ByteReader {
 public:
  explicit ByteReader(ByteSpan bytes) : rest_(bytes) {}

  ByteSpan take_bytes(uint64_t size) {
    if (size > rest_.size()) fail();
    return std::exchange(rest_, rest_.subspan(size)).first(size);
  }
  ByteSpan take_array(uint64_t count, uint64_t element_size) {
    uint64_t size = 0;
    if (__builtin_mul_overflow(count, element_size, &size)) fail();
    return take_bytes(size);
  }
  template <typename T>
  T take() {
    return load<T>(take_bytes(sizeof(T)).data());
  }
  uint64_t word() { return take<uint64_t>(); }

  // Consumes `size` bytes, and returns the text before the first NUL in them.
  std::string_view take_text(uint64_t size) {
    const std::string_view text = as_text(take_bytes(size));
    return text.substr(0, text.find('\0'));
  }
  // Consumes a NUL-terminated string.
  std::string_view take_terminated() { return take_text(std::min(as_text(rest_).find('\0'), left()) + 1); }
  // perf_header_string: a length, and text padded with zeros to it.
  std::string_view take_string() { return take_text(take<uint32_t>()); }

  size_t left() const { return rest_.size(); }

 private:
  [[noreturn, gnu::cold]] static void fail() { throw FormatError("a record or a section ends too early"); }

  ByteSpan rest_;
};

}  // namespace kreel::analyzer::perf_data
