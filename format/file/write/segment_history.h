#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <vector>

#include "format/file/write/frame_sink.h"

namespace kreel {

// Keeps the newest frames of a trace in memory, for the snapshots of the recorder and of a live analysis. It
// drops whole segments, oldest first, so that what remains is still a valid trace.
class SegmentHistory final : public FrameSink {
 public:
  class Segment {
   public:
    explicit Segment(std::shared_ptr<std::atomic<size_t>> in_use) : in_use_(std::move(in_use)) {}
    Segment(const Segment&) = delete;
    Segment& operator=(const Segment&) = delete;
    ~Segment() { *in_use_ -= memory_; }

    void add(ByteSpan frame);
    const std::vector<Bytes>& frames() const { return frames_; }
    FrameHeader first_header() const { return load<FrameHeader>(frames_.front().data()); }
    size_t memory() const { return memory_; }

   private:
    std::vector<Bytes> frames_;
    size_t memory_ = 0;
    std::shared_ptr<std::atomic<size_t>> in_use_;
  };
  using Segments = std::deque<std::shared_ptr<Segment>>;

  // What to do when the newest segment alone is larger than the capacity.
  enum class Oversize : uint8_t { drop, keep };

  explicit SegmentHistory(uint64_t capacity, Oversize oversize = Oversize::drop)
      : capacity_(capacity), oversize_(oversize) {}

  void begin(const FileHeader& header) override { header_ = header; }
  void write(const FrameHeader& header, ByteSpan frame) override;

  const FileHeader& header() const { return header_; }
  // A copy of this list keeps its segments alive. Only closed segments may be handed to another thread.
  const Segments& segments() const { return segments_; }

  uint64_t capacity() const { return capacity_; }
  uint64_t memory() const { return memory_; }
  // Like memory(), but includes dropped segments that a copy of the list still keeps alive.
  uint64_t memory_in_use() const { return *in_use_; }
  // The total bytes written, as a multiple of the capacity.
  double turns() const { return static_cast<double>(written_) / static_cast<double>(capacity_); }

 private:
  uint64_t capacity_;
  Oversize oversize_;
  FileHeader header_;
  Segments segments_;
  uint64_t memory_ = 0;
  uint64_t written_ = 0;
  std::shared_ptr<std::atomic<size_t>> in_use_ = std::make_shared<std::atomic<size_t>>(0);
};

}  // namespace kreel
