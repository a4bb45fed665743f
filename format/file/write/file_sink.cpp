#include "format/file/write/file_sink.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/units.h"

namespace kreel {

void FileSink::begin(const FileHeader& header) {
  header_ = header;
  if (ring_size_) header_.features |= kFeatureRing;
  header_.seal();
}

void FileSink::write(const FrameHeader& header, ByteSpan frame) {
  if (ring_size_) make_place_in_ring(header);
  if (size_ == 0) {
    Bytes first;
    append(first, bytes_of(header_));
    append(first, frame);
    file_.start(first);
  } else if (ring_size_) {
    overwrite(frame);
  } else {
    file_.append(frame);
  }
  position_ += frame.size();
  size_ = std::max(size_, position_);
  if (header.kind == FrameKind::end) file_.finish();
}

void FileSink::make_place_in_ring(const FrameHeader& header) {
  const uint64_t size = header.frame_size();
  const bool wraps = position_ + size > *ring_size_;
  if (header.kind == FrameKind::segment) segment_span_ = size;
  segment_span_ += size + (wraps ? *ring_size_ - position_ : 0);
  // A segment that overwrote itself, or the only other one, would leave nothing to read.
  if (segment_span_ + size + sizeof(FileHeader) > *ring_size_) {
    throw Error(fmt::format("these events come in pieces of {}, too large for --max-size {}; raise it",
                            format_size(size), format_size(*ring_size_)));
  }
  if (!wraps) return;
  // What lies beyond is older than all the rest, and would be cut off from it by this frame.
  file_.truncate(position_);
  size_ = position_;
  position_ = sizeof(FileHeader);
}

// The sync word goes last, and its place is cleared first. So neither a reader nor a kill in mid-write finds
// an intact header, old or new, over a payload that is not its own.
void FileSink::overwrite(ByteSpan frame) {
  constexpr uint32_t kNoSyncWord = 0;
  if (position_ < size_) file_.write_at(bytes_of(kNoSyncWord), position_);
  file_.write_at(frame.subspan(sizeof kSyncWord), position_ + sizeof kSyncWord);
  file_.write_at(bytes_of(kSyncWord), position_);
}

}  // namespace kreel
