#include "analyzer/live/remote/frame_splitter.h"

#include "format/base/error.h"

namespace kreel::analyzer {

void FrameSplitter::add(ByteSpan bytes) {
  if (has_ended_) return;
  append(pending_, bytes);
  size_t used = id_ ? 0 : take_file_header(pending_);
  while (const size_t size = id_ && !has_ended_ ? take_frame(ByteSpan(pending_).subspan(used)) : 0)
    used += size;
  pending_.erase(pending_.begin(), pending_.begin() + static_cast<ptrdiff_t>(used));
}

size_t FrameSplitter::take_file_header(ByteSpan bytes) {
  constexpr size_t kLongestGreeting = 1 << 20;
  const size_t at = as_text(bytes).find(as_text(kMagic));
  if (at == std::string_view::npos && bytes.size() > kLongestGreeting)
    throw Error("what the other machine sends is not a trace; check --remote-recorder");
  if (at == std::string_view::npos || bytes.size() - at < sizeof(FileHeader)) return 0;
  const auto header = load<FileHeader>(&bytes[at]);
  if (!header.is_intact()) throw Error("the trace was altered in transit; ssh must not use a terminal");
  if (header.version > kFormatVersion) throw Error("the remote recorder is a newer kreel; upgrade this one");
  id_ = header.trace_id;
  sink_.begin(header);
  return at + sizeof header;
}

size_t FrameSplitter::take_frame(ByteSpan bytes) {
  if (bytes.size() < sizeof(FrameHeader)) return 0;
  const auto header = parse_frame_header(bytes, *id_);
  if (!header) throw Error("something else on the other machine has written into the trace's stream");
  if (bytes.size() < header->frame_size()) return 0;
  sink_.write(*header, bytes.first(header->frame_size()));
  has_frames_ = true;
  has_ended_ = header->kind == FrameKind::end;
  return header->frame_size();
}

}  // namespace kreel::analyzer
