// A column is a list of 64-bit values. Each value is predicted, and what is stored is how the prediction
// missed: mostly zeros, which cost next to nothing once compressed. docs/reference/format.md gives the bytes.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "format/base/bytes.h"

namespace kreel {

using Values = std::span<const uint64_t>;

enum class Predictor : uint8_t {
  constant,  // one value for every row
  zero,
  previous,  // the row before
  copy,      // the key column's value in this row
  keyed,     // the last row with this key
  typical,   // a value stated once for each key: for noise around a level, such as the time a call takes
};

struct Coding {
  Predictor predictor = Predictor::previous;
  // A miss is stored as a position in a list of the values so far, and not as a difference.
  bool dictionary = false;
  uint16_t key = 0;  // which other column; the chunk gives the numbers their meaning

  bool uses_key() const { return predictor >= Predictor::copy; }
};

// Keys share this many predictions, by hash.
inline constexpr size_t kKeyBuckets = size_t{1} << 13;
constexpr size_t key_bucket(uint64_t key) { return (key * 0x9e3779b97f4a7c15) >> 51; }

// A column's bytes, as three parts whose statistics differ.
using ColumnParts = std::array<ByteSpan, 3>;

class ColumnEncoder {
 public:
  ColumnEncoder();
  ~ColumnEncoder();

  // `keys` is as long as `values` if the coding uses it. The result is valid until the next call.
  ColumnParts encode(Coding coding, Values values, Values keys);

 private:
  struct Scratch;
  std::unique_ptr<Scratch> scratch_;
};

class ColumnDecoder {
 public:
  // Fills `values`. Throws FormatError.
  void decode(Coding coding, ByteSpan bytes, Values keys, std::span<uint64_t> values);

 private:
  std::vector<uint64_t> literals_;
  std::vector<uint64_t> buckets_;
};

// The most bytes that any coding takes for this many rows.
constexpr size_t max_column_bytes(size_t rows) { return 32 + rows * 20; }

}  // namespace kreel
