#include "format/file/frames/frame.h"

#include <sys/random.h>
#include <xxhash.h>

#include "format/base/error.h"
#include "format/base/ids.h"
#include "format/base/limits.h"

namespace kreel {
namespace {

// Both headers end in their checksum.
template <typename Header>
uint64_t hash_header(const Header& header) {
  return XXH3_64bits(&header, offsetof(Header, checksum));
}

uint64_t hash_payload(TraceId id, ByteSpan payload) {
  return XXH3_64bits_withSeed(payload.data(), payload.size(), raw(id));
}

}  // namespace

TraceId random_trace_id() {
  uint64_t id = 0;
  // Early in boot the entropy pool may not be ready. The time will do, as the id need only rarely repeat.
  if (::getrandom(&id, sizeof id, GRND_NONBLOCK) != sizeof id) {
    const auto now = std::chrono::system_clock::now();
    id = XXH3_64bits(&now, sizeof now);
  }
  return TraceId{id};
}

void FileHeader::seal() { checksum = hash_header(*this); }

bool FileHeader::is_intact() const { return magic == kMagic && checksum == hash_header(*this); }

void FrameHeader::seal(TraceId id, ByteSpan payload) {
  if (payload.size() > limits::kFrameBytes) throw Error("a frame is larger than the trace format allows");
  payload_size = static_cast<uint32_t>(payload.size());
  payload_checksum = hash_payload(id, payload);
  checksum = hash_header(*this) ^ raw(id);
}

TraceId FrameHeader::implied_trace_id() const { return TraceId{checksum ^ hash_header(*this)}; }

bool FrameHeader::matches(TraceId id, ByteSpan payload) const {
  return payload.size() == payload_size && payload_checksum == hash_payload(id, payload);
}

std::optional<FrameHeader> parse_frame_header(ByteSpan bytes, TraceId id) {
  if (bytes.size() < sizeof(FrameHeader)) return std::nullopt;
  const auto header = load<FrameHeader>(bytes.data());
  if (header.sync != kSyncWord || header.implied_trace_id() != id) return std::nullopt;
  const TimeRange valid;
  const bool sane = header.payload_size <= limits::kFrameBytes && header.table_size <= header.payload_size &&
                    valid.contains(header.first_time) && valid.contains(header.last_time) &&
                    valid.contains(header.watermark) && valid.contains(header.horizon) &&
                    header.first_time <= header.last_time;
  return sane ? std::optional(header) : std::nullopt;
}

}  // namespace kreel
