// Recognises a trace by its first bytes.
#pragma once

#include "format/file/frames/frame.h"

namespace kreel {

// The file header and the first frame's header.
inline constexpr size_t kPreambleBytes = sizeof(FileHeader) + sizeof(FrameHeader);

struct Preamble {
  TraceId trace_id{};
  bool is_ring = false;
  bool is_damaged = false;  // the file header is damaged, so the id comes from a frame
};

// `bytes` are the first kPreambleBytes, or the whole file if it is shorter. If it is not a readable trace,
// throws an Error that says what the file is, or that it needs a newer kreel.
Preamble parse_preamble(ByteSpan bytes, std::string_view trace_name);

bool has_intact_header(ByteSpan bytes);

// For a file without an intact header: takes the id from the first whole frame in `bytes`.
std::optional<Preamble> recover_preamble(ByteSpan bytes);

// Where a frame header may start in `bytes`; the size of `bytes` if nowhere.
size_t find_sync_word(ByteSpan bytes);

}  // namespace kreel
