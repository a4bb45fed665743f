#include "analyzer/live/frame_history.h"

#include <sys/mman.h>

#include "format/base/error.h"

namespace kreel {

void FrameHistory::write(const FrameHeader& header, ByteSpan frame) {
  const uint64_t memory = frame.size() + 2 * sizeof(Bytes);
  written_ += memory;
  if (header.kind == FrameKind::segment) segments_.push_back({header.watermark});
  if (segments_.empty()) return;
  segments_.back().frames.emplace_back(frame.begin(), frame.end());
  segments_.back().memory += memory;
  for (memory_ += memory; memory_ > capacity_; segments_.pop_front()) memory_ -= segments_.front().memory;
}

TraceReader FrameHistory::read_from(Time begin) const {
  const std::string name = "the history";
  if (segments_.empty()) throw Error("the history has just overflowed; raise --snapshot-memory");
  size_t first = 0;
  // A segment can hold events that are later than the next one's beginning.
  const auto horizon = [&](size_t at) { return load<FrameHeader>(segments_[at].frames[0].data()).horizon; };
  while (first + 1 < segments_.size() && std::max(segments_[first + 1].begin, horizon(first + 1)) < begin)
    ++first;

  UniqueFd copy(::memfd_create("kreel-snapshot", MFD_CLOEXEC));
  if (!copy) throw SystemError("cannot copy " + name);
  write_all(copy.get(), bytes_of(header_), name);
  for (; first < segments_.size(); ++first) {
    for (const Bytes& frame : segments_[first].frames) write_all(copy.get(), frame, name);
  }
  return {std::move(copy), name};
}

}  // namespace kreel
