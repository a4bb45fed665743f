// Which of a type's slots a reader wants, and so which columns must be decoded and how rows are laid out.
#pragma once

#include <vector>

#include "format/file/codec/chunk_layout.h"

namespace kreel {

struct WantedSlots {
  // `slots` is by slot; empty for all.
  WantedSlots(const EventType& type, const std::vector<bool>& slots);

  chunk_layout::SlotOrder order;
  std::vector<uint32_t> columns;  // that are wanted, as positions in `order`
  // A row holds only the slots from `first` to `first + width`. The others are its neighbours'.
  uint32_t first = 0;
  uint32_t width = 0;
};

}  // namespace kreel
