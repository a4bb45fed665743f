#include "recorder/flight/memory_output.h"

#include <algorithm>

namespace kreel::recorder {

// A quarter of the capacity is kept free, so that recording can go on while a snapshot is written.
MemoryOutput::MemoryOutput(size_t capacity, uint64_t most_kept)
    : capacity_(capacity),
      history_(std::min<uint64_t>(most_kept, capacity - capacity / 4), SegmentHistory::Oversize::keep) {}

void MemoryOutput::shape(WriterOptions& options) const {
  options.segment_bytes = std::min(options.segment_bytes, history_.capacity() / 8);
  options.chunk_bytes = std::min<size_t>(options.chunk_bytes, history_.capacity() / 4);
}

void MemoryOutput::write(const FrameHeader& header, ByteSpan frame) {
  segment_ = header.segment;
  history_.write(header, frame);
}

Duration MemoryOutput::span(Time now) const {
  const SegmentHistory::Segments& segments = history_.segments();
  return segments.empty() ? Duration() : elapsed(segments.front()->first_header().watermark, now);
}

}  // namespace kreel::recorder
