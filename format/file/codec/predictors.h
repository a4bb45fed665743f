// The predictors, shared by the encoder and the decoder so that the two cannot disagree. For every row in
// order, the caller calls `guess(row)` and then `learn(value)`.
#pragma once

#include <vector>

#include "format/base/error.h"
#include "format/file/codec/column.h"

namespace kreel::predictors {

struct Zero {
  static uint64_t guess(size_t /*row*/) { return 0; }
  static void learn(uint64_t /*value*/) {}
};

struct Previous {
  uint64_t last = 0;
  uint64_t guess(size_t /*row*/) const { return last; }
  void learn(uint64_t value) { last = value; }
};

struct Copy {
  const uint64_t* keys;
  uint64_t guess(size_t row) const { return keys[row]; }
  static void learn(uint64_t /*value*/) {}
};

struct Keyed {
  const uint64_t* keys;
  uint64_t* buckets;
  uint64_t* current = nullptr;
  uint64_t guess(size_t row) {
    current = &buckets[key_bucket(keys[row])];
    return *current;
  }
  void learn(uint64_t value) const { *current = value; }
};

// Each bucket is assigned the next of `levels` on first use, and stores that level's index plus one.
struct Typical {
  const uint64_t* keys;
  uint64_t* buckets;
  Values levels;
  size_t used = 0;
  uint64_t guess(size_t row) {
    uint64_t& bucket = buckets[key_bucket(keys[row])];
    if (bucket == 0) {
      if (used == levels.size()) throw FormatError("a column has too few typical values");
      bucket = ++used;
    }
    return levels[bucket - 1];
  }
  static void learn(uint64_t /*value*/) {}
};

// Calls `work` with the predictor object, so that the loop in `work` is compiled separately for each type.
template <typename Work>
void with(Predictor predictor, Values keys, Values levels, std::vector<uint64_t>& buckets, Work work) {
  if (predictor >= Predictor::keyed) buckets.assign(kKeyBuckets, 0);
  switch (predictor) {
    case Predictor::zero:
      return work(Zero{});
    case Predictor::previous:
      return work(Previous{});
    case Predictor::copy:
      return work(Copy{keys.data()});
    case Predictor::keyed:
      return work(Keyed{keys.data(), buckets.data()});
    case Predictor::typical:
      return work(Typical{keys.data(), buckets.data(), levels});
    case Predictor::constant:
      break;
  }
  throw FormatError("a column has an unknown coding");
}

// The codes of a dictionary column. From kFirstEntry on they are positions in the dictionary.
inline constexpr uint64_t kHit = 0;
inline constexpr uint64_t kNewEntry = 1;
inline constexpr uint64_t kFirstEntry = 2;

}  // namespace kreel::predictors
