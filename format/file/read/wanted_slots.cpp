#include "format/file/read/wanted_slots.h"

#include <algorithm>

namespace kreel {

WantedSlots::WantedSlots(const EventType& type, const std::vector<bool>& slots) : order(type) {
  uint32_t lowest = UINT32_MAX, end = 0;
  for (uint32_t column = 0; column < order.slots.size(); ++column) {
    const uint32_t slot = order.slots[column];
    if (!slots.empty() && (slot >= slots.size() || !slots[slot])) continue;
    columns.push_back(column);
    lowest = std::min(lowest, slot);
    end = std::max(end, slot + 1);
  }
  first = std::min(lowest, end);
  width = end - first;
}

}  // namespace kreel
