// The outer structure of a trace: a file header, then frames. docs/reference/format.md is the specification.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "format/base/bytes.h"
#include "format/base/time.h"

namespace kreel {

// A random id that is part of every checksum. It keeps frames of another trace (on a reused disk block, or
// inside an event's bytes) from being mistaken for frames of this one.
enum class TraceId : uint64_t {};
TraceId random_trace_id();

inline constexpr std::array<uint8_t, 8> kMagic{0x89, 'K', 'R', 'E', 'E', 'L', '\r', '\n'};
inline constexpr uint32_t kFormatVersion = 1;

// Features that a reader must know to read the file at all.
inline constexpr uint32_t kFeatureRing = 1;  // frames wrap around: order them by sequence number
inline constexpr uint32_t kKnownFeatures = kFeatureRing;

struct FileHeader {
  std::array<uint8_t, 8> magic = kMagic;
  uint32_t version = kFormatVersion;
  uint32_t features = 0;
  TraceId trace_id{};
  uint64_t checksum = 0;

  void seal();
  bool is_intact() const;
};
static_assert(sizeof(FileHeader) == 32);

enum class FrameKind : uint16_t {
  segment = 1,      // opens a segment: TraceInfo
  definitions = 2,  // dictionary entries that the next events use
  events = 3,       // a chunk; without a payload it only moves the watermark
  symbols = 4,      // symbols found after the events that use them
  index = 5,        // closes a segment
  end = 6,          // closes the trace
};

inline constexpr uint32_t kSyncWord = 0xf14b52a7;
// A reader that does not know this frame's kind must refuse the trace, not skip the frame.
inline constexpr uint16_t kFrameRequired = 1;

struct FrameHeader {
  uint32_t sync = kSyncWord;
  FrameKind kind{};
  uint16_t flags = 0;
  uint32_t segment = 0;
  uint32_t sample_count = 0;
  uint64_t sequence = 0;
  Time first_time{};  // the frame's events and gaps lie in [first_time, last_time]
  Time last_time{};
  Time watermark{};           // later frames should hold nothing earlier than this
  Time horizon{};             // earlier frames hold nothing later than this
  uint32_t payload_size = 0;  // the compressed FlatBuffer, then the separately compressed columns
  uint32_t table_size = 0;    // the compressed FlatBuffer alone
  uint64_t payload_checksum = 0;
  uint64_t checksum = 0;

  uint64_t frame_size() const { return sizeof(FrameHeader) + payload_size; }

  // Sets the payload's size and both checksums.
  void seal(TraceId id, ByteSpan payload);
  // The trace id in this header's checksum, if the header is intact. Used when the file header is lost.
  TraceId implied_trace_id() const;
  bool matches(TraceId id, ByteSpan payload) const;
};
static_assert(sizeof(FrameHeader) == 80);

// The header at the start of `bytes`, if it is complete, belongs to trace `id` and is within the limits.
std::optional<FrameHeader> parse_frame_header(ByteSpan bytes, TraceId id);

}  // namespace kreel
