// Where a cursor's frames come from: a file, through its index, or a pipe.
#pragma once

#include "format/file/codec/compression.h"
#include "format/file/frames/frame.h"
#include "format/file/read/read_log.h"
#include "format/model/chunk_summary.h"

namespace kreel {

// A frame whose header is intact. Its payload is not checked yet.
struct Frame {
  FrameHeader header;
  uint64_t offset = 0;
  Bytes payload;
  // For an events frame that is not read: its summary from the index, instead of the payload.
  std::optional<ChunkSummary> summary;

  // Checks the payload and decompresses its FlatBuffer. Throws FormatError.
  Bytes table(TraceId id, Decompressor& decompressor) const;
  ByteSpan large_columns() const { return ByteSpan(payload).subspan(header.table_size); }
};

class FrameSource {
 public:
  virtual ~FrameSource() = default;

  // Returns the next frame, or nothing at the end. Missing frames are reported to log().
  virtual std::optional<Frame> next() = 0;
  // Frames and gaps that are still to come hold nothing earlier than this, as far as can be known.
  virtual Time settled() const = 0;
  virtual ReadLog& log() = 0;
  // Whether next() may wait for a writer.
  virtual bool may_block() const = 0;
};

// Throws the "newer kreel" error if the frame is flagged as required and its kind is unknown.
void refuse_if_unknown(FrameKind kind, uint16_t flags, std::string_view trace_name);

}  // namespace kreel
