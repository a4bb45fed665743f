#include "format/read/preamble.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/error.h"

namespace kreel {

Preamble parse_preamble(ByteSpan bytes, std::string_view trace_name) {
  if (bytes.empty()) throw Error(fmt::format("{} is empty", trace_name));
  const bool has_magic = as_text(bytes).starts_with(as_text(kMagic));
  if (bytes.size() >= sizeof(FileHeader)) {
    const auto header = load<FileHeader>(bytes.data());
    if (header.is_intact()) {
      if (header.version > kFormatVersion || (header.features & ~kKnownFeatures) != 0) {
        throw Error(
            fmt::format("{} was written by a newer kreel (format {}, features {:#x}); upgrade to read it",
                        trace_name, header.version, header.features));
      }
      return {.trace_id = header.trace_id, .is_ring = (header.features & kFeatureRing) != 0};
    }
  }
  if (bytes.size() >= kPreambleBytes) {
    const auto first = load<FrameHeader>(bytes.data() + sizeof(FileHeader));
    // It may have been a ring, and reading in the order of sequence numbers does any other file no harm.
    if (first.sync == kSyncWord)
      return {.trace_id = first.implied_trace_id(), .is_ring = true, .is_damaged = true};
  }
  if (has_magic) {
    throw Error(fmt::format("{} is {} before its first frame, and holds nothing that can be read", trace_name,
                            bytes.size() < kPreambleBytes ? "cut off" : "damaged"));
  }
  if (as_text(bytes).substr(0, 12).find("KREEL") != std::string_view::npos) {
    throw Error(fmt::format(
        "{} is a kreel trace that was altered as if it were text; copy it again as binary", trace_name));
  }
  throw Error(fmt::format("{} is not a kreel trace; kreel-record makes one", trace_name));
}

size_t find_sync_word(ByteSpan bytes) {
  return std::min(as_text(bytes).find(as_text(bytes_of(kSyncWord))), bytes.size());
}

}  // namespace kreel
