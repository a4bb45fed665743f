#include "format/file/read/frame_source.h"

#include "format/base/error.h"
#include "format/base/limits.h"

namespace kreel {

Bytes Frame::table(TraceId id, Decompressor& decompressor) const {
  if (!header.matches(id, payload)) throw FormatError("a frame's checksum is wrong");
  Bytes table;
  decompressor.decompress(ByteSpan(payload).first(header.table_size), limits::kFrameBytes, table);
  return table;
}

void refuse_if_unknown(FrameKind kind, uint16_t flags, std::string_view trace_name) {
  if ((flags & kFrameRequired) != 0 && (kind < FrameKind::segment || kind > FrameKind::end)) {
    throw Error(std::string(trace_name) + " was written by a newer kreel (it has frames of kind " +
                std::to_string(raw(kind)) + "); upgrade to read it");
  }
}

}  // namespace kreel
