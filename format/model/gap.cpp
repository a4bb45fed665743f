#include "format/model/gap.h"

#include <algorithm>
#include <array>

namespace kreel {

std::string_view to_string(GapReason reason) {
  constexpr std::array<std::string_view, raw(kLastGapReason) + 1> kNames{
      "lost",    "side-band", "throttled", "probe-missed", "paused", "offline", "edge",    "damaged",   "cut",
      "no-room", "unnamed",   "detached",  "long-waits",   "floor",  "thinned", "standby", "unrecorded"};
  return raw(reason) < kNames.size() ? kNames[raw(reason)] : "unknown";
}

bool Gap::costs_events() const {
  return reason != GapReason::side_band && reason != GapReason::unnamed && reason != GapReason::detached;
}

bool Gap::affects(TypeId type) const {
  if (!types.empty()) return std::ranges::find(types, type, &TypeCount::type) != types.end();
  return costs_events();
}

}  // namespace kreel
