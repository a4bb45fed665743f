// Picks each column's coding by trying the likely ones on some of its rows. The trials cost as much as
// encoding a whole chunk, so with Effort::quick a choice is reused for many chunks.
#pragma once

#include <map>

#include "format/file/codec/column.h"
#include "format/file/codec/compression.h"
#include "format/file/codec/effort.h"

namespace kreel {

class CodingChooser {
 public:
  explicit CodingChooser(Effort effort);

  // `identity` identifies the column across chunks. `keys` are the columns that it may be predicted from, in
  // the same order on every call; empty ones are skipped. For `noise`, see Compressor::compress.
  Coding choose(uint64_t identity, Values values, std::span<const Values> keys, bool noise);

 private:
  struct Choice {
    Coding coding;
    size_t rows = 0;  // rows in the last trial
    size_t used = 0;  // rows encoded since that trial
    unsigned trials = 0;
  };

  std::vector<Coding> candidates(Values values, std::span<const Values> keys);
  Coding try_all(Values values, std::span<const Values> keys, bool noise);
  std::vector<Coding> best_keys(Predictor predictor, Values values, std::span<const Values> keys);
  size_t cost(Coding coding, Values values, std::span<const Values> keys, bool noise);

  Effort effort_;
  std::map<uint64_t, Choice> choices_;
  ColumnEncoder encoder_;
  Compressor compressor_;
  Bytes compressed_;
  std::vector<uint64_t> buckets_;
};

}  // namespace kreel
