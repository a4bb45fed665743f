// Variable-length integers: seven bits a byte, the lowest first, with the top bit set on all but the last.
#pragma once

#include "format/base/bytes.h"
#include "format/base/error.h"

namespace kreel {

inline constexpr size_t kMaxVarintBytes = 10;

// Maps differences near zero, positive or negative, to small unsigned numbers.
constexpr uint64_t zigzag(uint64_t difference) { return (difference << 1) ^ (0 - (difference >> 63)); }
constexpr uint64_t unzigzag(uint64_t code) { return (code >> 1) ^ (0 - (code & 1)); }

inline void put_varint(Bytes& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<uint8_t>(value | 0x80));
  out.push_back(static_cast<uint8_t>(value));
}

// Reads values in sequence from untrusted bytes, with bounds checks.
class ByteReader {
 public:
  explicit ByteReader(ByteSpan bytes) : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  uint64_t varint() {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && at_ != end_; shift += 7) {
      const uint8_t byte = *at_++;
      value |= uint64_t{byte & 0x7fu} << shift;
      if (byte < 0x80) return value;
    }
    throw FormatError("a column ends inside a number");
  }

  ByteSpan take(uint64_t count) {
    if (count > remaining()) throw FormatError("a column is shorter than it says");
    const ByteSpan taken(at_, count);
    at_ += count;
    return taken;
  }

  size_t remaining() const { return static_cast<size_t>(end_ - at_); }

 private:
  const uint8_t* at_;
  const uint8_t* end_;
};

}  // namespace kreel
