#pragma once

#include "format/file/write/frame_sink.h"
#include "format/file/write/trace_file.h"

namespace kreel {

// Writes frames to a file in sequence. With `ring_size` it is a ring file, which never exceeds that many
// bytes: the newest frames overwrite the oldest. See docs/reference/format.md.
class FileSink final : public FrameSink {
 public:
  FileSink(TraceFile& file, std::optional<uint64_t> ring_size) : file_(file), ring_size_(ring_size) {}

  void begin(const FileHeader& header) override;
  void write(const FrameHeader& header, ByteSpan frame) override;

  const FileHeader& header() const { return header_; }
  TraceId trace_id() const { return header_.trace_id; }
  uint64_t size() const { return size_; }

 private:
  void make_place_in_ring(const FrameHeader& header);
  void overwrite(ByteSpan frame);

  TraceFile& file_;
  const std::optional<uint64_t> ring_size_;
  FileHeader header_;
  uint64_t size_ = 0;
  uint64_t position_ = sizeof(FileHeader);
  // Bytes of the ring file that the open segment has used, plus room for the next segment frame.
  uint64_t segment_span_ = 0;
};

}  // namespace kreel
