#include "recorder/flight/history.h"

#include <algorithm>

namespace kreel {

void History::Segment::add(ByteSpan frame) {
  constexpr size_t kPerFrame = 2 * sizeof(Bytes) + 16;
  frames_.emplace_back(frame.begin(), frame.end());
  memory_ += frame.size() + kPerFrame;
  *in_use_ += frame.size() + kPerFrame;
}

// A quarter of the capacity is for recording to go on while a snapshot is written.
History::History(size_t capacity, uint64_t most_kept)
    : capacity_(capacity), most_kept_(std::min<uint64_t>(most_kept, capacity - capacity / 4)) {}

void History::shape(WriterOptions& options) const {
  options.segment_bytes = std::min(options.segment_bytes, most_kept_ / 8);
  options.chunk_bytes = std::min<size_t>(options.chunk_bytes, most_kept_ / 4);
}

void History::write(const FrameHeader& header, ByteSpan frame) {
  if (header.kind == FrameKind::segment)
    segments_.push_back(std::make_shared<Segment>(header.watermark, in_use_));
  if (segments_.empty()) return;
  segment_ = header.segment;
  Segment& newest = *segments_.back();
  const size_t before = newest.memory();
  newest.add(frame);
  kept_ += newest.memory() - before;
  written_ += newest.memory() - before;
  for (; kept_ > most_kept_ && segments_.size() > 1; segments_.pop_front())
    kept_ -= segments_.front()->memory();
}

Duration History::span(Time now) const {
  return segments_.empty() ? Duration() : elapsed(segments_.front()->begin(), now);
}

}  // namespace kreel
