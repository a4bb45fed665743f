// The FlatBuffer of an events frame: the summary, and where each column's bytes are.
#pragma once

#include "format/file/codec/column.h"
#include "format/model/chunk_summary.h"

namespace kreel {

struct ChunkTable {
  struct Column {
    Coding coding;
    uint32_t size = 0;
    uint32_t stored_size = 0;  // of its own zstd frame after the table; 0 if it is in small_columns
  };

  uint32_t definitions = 0;  // how many of the segment's definitions frames the events need
  ChunkSummary summary;
  uint32_t string_count = 0;
  std::vector<Column> columns;
  Bytes small_columns;
};

Bytes encode_chunk_table(const ChunkTable& chunk);
// Throws FormatError.
ChunkTable decode_chunk_table(ByteSpan table, size_t type_count);

}  // namespace kreel
