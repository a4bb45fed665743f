// Picks each column's coding by trying the likely ones on some of its rows. Trials cost as much as encoding a
// whole chunk, so a quick choice is kept for many chunks.
#pragma once

#include <map>

#include "format/file/codec/column.h"
#include "format/file/codec/compression.h"
#include "format/file/codec/effort.h"

namespace kreel {

class CodingChooser {
 public:
  explicit CodingChooser(Effort effort);

  // `identity` names the column from chunk to chunk. `keys` are the columns that it may be predicted from,
  // and must mean the same each time; an empty one is passed over. `noise` is as for Compressor::compress.
  Coding choose(uint64_t identity, Values values, std::span<const Values> keys, bool noise);

 private:
  struct Choice {
    Coding coding;
    size_t rows = 0;  // that it was tried on
    size_t used = 0;  // rows coded with it since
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
