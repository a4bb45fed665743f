// Picks each column's coding by trying the likely ones on its first rows. Trials cost as much as encoding a
// whole chunk, so a choice is kept for many chunks.
#pragma once

#include <map>

#include "format/codec/column.h"
#include "format/codec/compression.h"

namespace kreel {

class CodingChooser {
 public:
  // `identity` names the column from chunk to chunk. `keys` are the columns that it may be predicted from,
  // and must mean the same each time. `noise` is as for Compressor::compress.
  Coding choose(uint64_t identity, Values values, std::span<const Values> keys, bool noise);

 private:
  struct Choice {
    Coding coding;
    size_t rows = 0;  // that it was tried on
    unsigned uses = 0;
  };

  Coding try_all(Values values, std::span<const Values> keys, bool noise);
  Coding best_key(Predictor predictor, Values values, std::span<const Values> keys);
  size_t cost(Coding coding, Values values, std::span<const Values> keys, bool noise);

  std::map<uint64_t, Choice> choices_;
  ColumnEncoder encoder_;
  Compressor compressor_{1};
  Bytes compressed_;
  std::vector<uint64_t> buckets_;
};

}  // namespace kreel
