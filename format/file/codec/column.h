// A column is a list of 64-bit values. Each value is predicted, and only the prediction's error is stored.
// The errors are mostly zeros, which compress very well. docs/reference/format.md specifies the bytes.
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
  keyed,     // the value of the last row that had the same key
  typical,   // one stored value per key; suits values that vary around a level, such as a call's duration
};

struct Coding {
  Predictor predictor = Predictor::previous;
  // If set, a mispredicted value is stored as an index into a list of distinct values, not as a difference.
  bool dictionary = false;
  uint16_t key = 0;  // the column to predict from; chunk_layout.h gives the numbering

  bool uses_key() const { return predictor >= Predictor::copy; }
};

// Keys are hashed into this many buckets, each of which holds one prediction.
inline constexpr size_t kKeyBuckets = size_t{1} << 13;
constexpr size_t key_bucket(uint64_t key) { return (key * 0x9e3779b97f4a7c15) >> 51; }

// A column's preface, heads and tails. They are kept apart because they compress differently.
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
