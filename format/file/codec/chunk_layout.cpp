#include "format/file/codec/chunk_layout.h"

namespace kreel::chunk_layout {

SlotOrder::SlotOrder(const EventType& type) {
  for (const Field& field : type.fields) {
    for (uint32_t i = 0; i < field.slot_count && !field.holds_text(); ++i) slots.push_back(field.slot + i);
  }
  first_text = slots.size();
  for (const Field& field : type.fields) {
    if (field.holds_text()) slots.push_back(field.slot);
  }
}

}  // namespace kreel::chunk_layout
