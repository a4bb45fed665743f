#include "format/file/read/preamble.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/error.h"

namespace kreel {
namespace {

// Assumes a ring file, because ordering frames by sequence number is harmless for any other file.
Preamble preamble_from_frame(const FrameHeader& frame) {
  return {.trace_id = frame.implied_trace_id(), .is_ring = true, .is_damaged = true};
}

}  // namespace

bool has_intact_header(ByteSpan bytes) {
  return bytes.size() >= sizeof(FileHeader) && load<FileHeader>(bytes.data()).is_intact();
}

std::optional<Preamble> recover_preamble(ByteSpan bytes) {
  // Each try may hash megabytes, and a malicious file may consist only of sync words.
  constexpr int kMostTries = 64;
  for (int tries = 0; tries < kMostTries; ++tries, bytes = bytes.subspan(1)) {
    bytes = bytes.subspan(find_sync_word(bytes));
    if (bytes.size() < sizeof(FrameHeader)) break;
    const auto frame = load<FrameHeader>(bytes.data());
    if (frame.frame_size() <= bytes.size() &&
        frame.matches(frame.implied_trace_id(), bytes.subspan(sizeof frame, frame.payload_size))) {
      return preamble_from_frame(frame);
    }
  }
  return std::nullopt;
}

Preamble parse_preamble(ByteSpan bytes, std::string_view trace_name) {
  if (bytes.empty()) throw Error(fmt::format("{} is empty", trace_name));
  const bool has_magic = as_text(bytes).starts_with(as_text(kMagic));
  if (has_intact_header(bytes)) {
    const auto header = load<FileHeader>(bytes.data());
    if (header.version > kFormatVersion || (header.features & ~kKnownFeatures) != 0) {
      throw Error(
          fmt::format("{} was written by a newer kreel (format {}, features {:#x}); upgrade to read it",
                      trace_name, header.version, header.features));
    }
    return {.trace_id = header.trace_id, .is_ring = (header.features & kFeatureRing) != 0};
  }
  if (bytes.size() >= kPreambleBytes) {
    const auto first = load<FrameHeader>(bytes.data() + sizeof(FileHeader));
    if (first.sync == kSyncWord) return preamble_from_frame(first);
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
