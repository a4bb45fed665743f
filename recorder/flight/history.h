#pragma once

#include <atomic>
#include <deque>
#include <memory>

#include "format/write/trace_writer.h"
#include "recorder/session/destination.h"

namespace kreel {

// The newest whole segments of a trace, in memory. A snapshot shares them, and lets go of each once it is
// written; those that only it still holds count against `capacity` too.
class History final : public Destination {
 public:
  class Segment {
   public:
    Segment(Time begin, std::shared_ptr<std::atomic<size_t>> in_use)
        : begin_(begin), in_use_(std::move(in_use)) {}
    Segment(const Segment&) = delete;
    Segment& operator=(const Segment&) = delete;
    ~Segment() { *in_use_ -= memory_; }

    void add(ByteSpan frame);
    const std::vector<Bytes>& frames() const { return frames_; }
    size_t memory() const { return memory_; }
    Time begin() const { return begin_; }

   private:
    std::vector<Bytes> frames_;
    size_t memory_ = 0;
    Time begin_;
    std::shared_ptr<std::atomic<size_t>> in_use_;
  };
  using Segments = std::deque<std::shared_ptr<Segment>>;

  // It keeps at most `most_kept` bytes, and less if the capacity demands.
  History(size_t capacity, uint64_t most_kept);
  // Makes segments small enough that dropping one loses little of the history.
  void shape(WriterOptions& options) const;

  void begin(const FileHeader& header) override { header_ = header; }
  void write(const FrameHeader& header, ByteSpan frame) override;
  bool has_room() const override { return *in_use_ <= capacity_ - capacity_ / 8; }
  void sync() override {}
  void after_writing(std::function<void()> done) override { done(); }
  uint64_t size() const override { return kept_; }

  const FileHeader& header() const { return header_; }
  // Only closed segments may be handed to another thread.
  const Segments& segments() const { return segments_; }
  Duration span(Time now) const;
  // Grows by 1 each time that a history's worth has been written.
  double turns() const { return static_cast<double>(written_) / static_cast<double>(most_kept_); }

 private:
  size_t capacity_;
  uint64_t most_kept_;
  FileHeader header_;
  Segments segments_;
  uint64_t kept_ = 0;
  uint64_t written_ = 0;
  std::shared_ptr<std::atomic<size_t>> in_use_ = std::make_shared<std::atomic<size_t>>(0);
};

}  // namespace kreel
