// What `kreel ctl` and a running recorder say to each other: one request and one answer on a connection,
// each a single packet of texts that end in zero bytes.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "format/model/properties.h"

namespace kreel {

enum class ControlVerb : uint8_t { status, snapshot, pause, resume, mark, stop };
inline constexpr std::array<std::string_view, 6> kControlVerbs{"status", "snapshot", "pause",
                                                               "resume", "mark",     "stop"};
inline constexpr size_t kMostMarkBytes = 1024;
inline constexpr size_t kMostPacketBytes = 16384;

std::optional<ControlVerb> find_verb(std::string_view name);

struct ControlRequest {
  ControlVerb verb{};
  std::string text;  // of a mark

  std::string encode() const;
  // Throws an Error for anything but a valid request.
  static ControlRequest decode(std::string_view packet);
};

// Comes once the request has been carried out.
struct ControlAnswer {
  std::string error;  // empty if it was
  // Names that end in _ns are durations and those that end in _bytes are sizes.
  Properties facts;

  std::string encode() const;
  static ControlAnswer decode(std::string_view packet);
};

}  // namespace kreel
