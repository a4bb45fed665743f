#pragma once

#include "format/file/write/segment_history.h"
#include "format/file/write/trace_writer.h"
#include "recorder/output/destination.h"

namespace kreel::recorder {

// The destination in flight mode: a history of segments in memory. A snapshot shares those segments and
// releases each one once it is written. Until then they count against `capacity`.
class MemoryOutput final : public Destination {
 public:
  // The history keeps at most `most_kept` bytes, and at most three quarters of `capacity`.
  MemoryOutput(size_t capacity, uint64_t most_kept);
  // Makes segments small enough that dropping one loses little of the history.
  void shape(WriterOptions& options) const;

  void begin(const FileHeader& header) override { history_.begin(header); }
  void write(const FrameHeader& header, ByteSpan frame) override;
  bool has_room() const override { return history_.memory_in_use() <= capacity_ - capacity_ / 8; }
  void sync() override {}
  void after_writing(std::function<void()> done) override { done(); }
  uint64_t size() const override { return history_.memory(); }

  const SegmentHistory& history() const { return history_; }
  // How far back the history reaches.
  Duration span(Time now) const;

 private:
  size_t capacity_;
  SegmentHistory history_;
};

}  // namespace kreel::recorder
