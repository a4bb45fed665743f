#include "format/file/write/segment_history.h"

namespace kreel {
namespace {

// Includes the frame's entry in a vector, and the allocator's header.
size_t memory_of(ByteSpan frame) { return frame.size() + 2 * sizeof(Bytes) + 16; }

}  // namespace

void SegmentHistory::Segment::add(ByteSpan frame) {
  frames_.emplace_back(frame.begin(), frame.end());
  memory_ += memory_of(frame);
  *in_use_ += memory_of(frame);
}

void SegmentHistory::write(const FrameHeader& header, ByteSpan frame) {
  written_ += memory_of(frame);
  if (header.kind == FrameKind::segment) segments_.push_back(std::make_shared<Segment>(in_use_));
  if (segments_.empty()) return;
  segments_.back()->add(frame);
  memory_ += memory_of(frame);
  const size_t fewest = oversize_ == Oversize::keep ? 1 : 0;
  for (; memory_ > capacity_ && segments_.size() > fewest; segments_.pop_front())
    memory_ -= segments_.front()->memory();
}

}  // namespace kreel
