// The FlatBuffers of index and end frames. The decoders throw FormatError.
#pragma once

#include <vector>

#include "format/file/frames/frame.h"
#include "format/model/chunk_summary.h"
#include "format/model/trace_end.h"

namespace kreel {

struct IndexEntry {
  FrameKind kind{};
  uint16_t flags = 0;
  uint32_t size = 0;  // in bytes, including the header
  Time first_time{};
  Time last_time{};
  ChunkSummary summary;  // only for an events frame
};

// One segment's piece of the index.
struct IndexPiece {
  std::vector<IndexEntry> frames;
  Time first_watermark{};
  Time first_horizon{};
  uint32_t previous_size = 0;
};

Bytes encode_index(const IndexPiece& piece);
IndexPiece decode_index(ByteSpan table, size_t type_count);

Bytes encode_end(const TraceEnd& end);
TraceEnd decode_end(ByteSpan table);

}  // namespace kreel
