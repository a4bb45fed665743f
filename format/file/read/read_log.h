// Follows the frames of a trace in sequence, and works out what is missing between and around them. Files and
// pipes both use this class, so the same bytes give the same gaps and damage either way.
#pragma once

#include <optional>
#include <utility>

#include "format/file/frames/frame.h"
#include "format/file/read/trace_status.h"
#include "format/model/gap.h"
#include "format/model/trace_end.h"

namespace kreel {

// Adjacent frames of one segment with consecutive sequence numbers. An undamaged segment is one extent.
struct Extent {
  uint64_t offset = 0;
  uint64_t size = 0;
  uint32_t segment = 0;
  uint64_t first_sequence = 0;
  uint64_t frame_count = 0;
  FrameKind first_kind{};
  Time first_watermark{};
  Time first_horizon{};
  Time last_watermark{};
  Time first_time = kEndOfTime;  // the earliest time in its events frames
  Time last_time{};
  uint32_t index_size = 0;  // the size of its last frame if that is an index frame, otherwise 0

  Extent() = default;
  Extent(const FrameHeader& header, uint64_t at);
  // Appends the frame if it directly follows the extent, and returns whether it did.
  bool extend(const FrameHeader& header, uint64_t at);
};

class ReadLog {
 public:
  ReadLog(Time start, size_t type_count, bool is_ring);

  void follow(const Extent& extent);
  // Call after the last extent. `end` comes from the end frame, if there is one. `size` is the file's size.
  void finish(const std::optional<TraceEnd>& end, uint64_t size);
  void add_damage(Damage damage);

  std::vector<Gap> take_gaps() { return std::exchange(gaps_, {}); }
  TraceStatus& status() { return status_; }
  const TraceStatus& status() const { return status_; }

 private:
  void follow_first(const Extent& extent);

  bool is_ring_;
  std::optional<Extent> previous_;
  Time latest_{};
  TraceStatus status_;
  std::vector<Gap> gaps_;
};

}  // namespace kreel
