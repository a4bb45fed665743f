// Which of a type's slots a reader wants, and so which columns must be decoded and how rows are laid out.
#pragma once

#include <vector>

#include "format/file/codec/chunk_layout.h"

namespace kreel {

struct WantedSlots {
  // `slots` has a flag for each slot. If it is empty, all slots are wanted.
  WantedSlots(const EventType& type, const std::vector<bool>& slots);

  chunk_layout::SlotOrder order;
  std::vector<uint32_t> columns;  // the wanted columns, as positions in `order`
  // A row stores only slots [first, first + width). Reading any other slot gives a neighbouring row's data.
  uint32_t first = 0;
  uint32_t width = 0;
};

}  // namespace kreel
