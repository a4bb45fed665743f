// Wraps tables into frames: numbers, compresses and seals them, and keeps the open segment's index.
#pragma once

#include "format/file/codec/compression.h"
#include "format/file/frames/index_table.h"
#include "format/file/write/frame_sink.h"

namespace kreel {

class FrameWriter {
 public:
  // Writes the file header.
  FrameWriter(FrameSink& sink, Compressor& compressor, Time start);

  bool in_segment() const { return !index_.frames.empty(); }
  uint32_t segment() const { return segment_; }
  uint64_t segment_bytes() const { return segment_bytes_; }
  size_t segment_frames() const { return index_.frames.size(); }
  size_t index_memory() const { return index_memory_; }
  Time segment_start() const { return index_.first_watermark; }
  Time watermark() const { return watermark_; }

  // Writes a frame of any kind other than `events`.
  void write(FrameKind kind, ByteSpan table);

  struct Events {
    Time first_time{};
    Time last_time{};
    Time watermark{};
    uint32_t sample_count = 0;
    ByteSpan table;  // empty if the frame only moves the watermark
    ByteSpan large_columns;
    ChunkSummary summary;
  };
  void write(Events events);

  void close_segment();
  // Call only between segments. Consumes no sequence number, because the caller may go on writing instead.
  const Bytes& make_end_frame(Time end);

 private:
  FrameHeader blank_header(FrameKind kind) const;
  void build(FrameHeader& header, ByteSpan table, ByteSpan large_columns);
  void emit(const FrameHeader& header, ChunkSummary summary);

  FrameSink& sink_;
  Compressor& compressor_;
  TraceId trace_id_ = random_trace_id();
  uint64_t sequence_ = 0;
  uint32_t segment_ = 0;
  Time watermark_;
  Time horizon_{};
  IndexPiece index_;
  size_t index_memory_ = 0;
  uint64_t segment_bytes_ = 0;
  Bytes frame_;
};

}  // namespace kreel
