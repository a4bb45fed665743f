#include "format/model/gap.h"

#include <algorithm>
#include <array>

namespace kreel {

std::string_view to_string(GapReason reason) {
  constexpr std::array<std::string_view, 9> kNames{
      "lost", "side-band", "throttled", "probe-missed", "paused", "offline", "edge", "damaged", "cut"};
  return raw(reason) < kNames.size() ? kNames[raw(reason)] : "unknown";
}

bool Gap::affects(TypeId type) const {
  if (!types.empty()) return std::ranges::find(types, type, &TypeCount::type) != types.end();
  return reason != GapReason::side_band;
}

}  // namespace kreel
