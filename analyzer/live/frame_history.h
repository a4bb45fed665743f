#pragma once

#include <deque>

#include "format/read/trace_reader.h"
#include "format/write/frame_sink.h"

namespace kreel {

// The newest frames of a pipe, as they came, in at most `capacity` bytes. It drops whole segments, as the
// rest is then still a trace.
class FrameHistory final : public FrameSink {
 public:
  explicit FrameHistory(uint64_t capacity) : capacity_(capacity) {}

  void begin(const FileHeader& header) override { header_ = header; }
  void write(const FrameHeader& header, ByteSpan frame) override;

  uint64_t memory() const { return memory_; }
  // Grows by 1 each time that the capacity has been written.
  double turns() const { return static_cast<double>(written_) / static_cast<double>(capacity_); }
  // A copy in memory of what it holds from `begin` on, or from somewhat earlier. Throws an Error if it holds
  // nothing, as after a segment that was larger than the capacity.
  TraceReader read_from(Time begin) const;

 private:
  struct Segment {
    Time begin;
    std::deque<Bytes> frames;
    uint64_t memory = 0;
  };

  uint64_t capacity_;
  FileHeader header_;
  std::deque<Segment> segments_;
  uint64_t memory_ = 0;
  uint64_t written_ = 0;
};

}  // namespace kreel
