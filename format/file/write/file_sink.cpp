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
    throw Error(fmt::format("a block of events takes {}, which is too large for --max-size {}; raise it",
                            format_size(size), format_size(*ring_size_)));
  }
  if (!wraps) return;
  // The frames after this point are the oldest. This frame overwrites their successors, so they are dropped.
  file_.truncate(position_);
  size_ = position_;
  position_ = sizeof(FileHeader);
}

// Clears the old sync word first and writes the new one last. So a valid header never precedes the wrong
// payload, even if the file is read during the write or the recorder is killed.
void FileSink::overwrite(ByteSpan frame) {
  constexpr uint32_t kNoSyncWord = 0;
  if (position_ < size_) file_.write_at(bytes_of(kNoSyncWord), position_);
  file_.write_at(frame.subspan(sizeof kSyncWord), position_ + sizeof kSyncWord);
  file_.write_at(bytes_of(kSyncWord), position_);
}

}  // namespace kreel
