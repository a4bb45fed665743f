// The protocol between `kreel ctl` and a running recorder. A connection carries one request and one answer.
// Each is a single packet of zero-terminated strings.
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

// The recorder sends this after it has carried out the request.
struct ControlAnswer {
  std::string error;  // empty on success
  // Names that end in _ns are durations and those that end in _bytes are sizes.
  Properties facts;

  std::string encode() const;
  static ControlAnswer decode(std::string_view packet);
};

}  // namespace kreel
