#pragma once

#include <algorithm>
#include <optional>

#include "format/model/event_type.h"

namespace kreel {

// The probe on bulk frees fetches a fixed number of `objects`, but only the first `count` belong to the
// array. The rest are unrelated kernel memory, and must not be stored.
class BulkFree {
 public:
  // Returns nothing unless `type` is that probe.
  static std::optional<BulkFree> of(const EventType& type) {
    const Field *count = type.find_field("count"), *objects = type.find_field("objects");
    if (type.source != EventSource::probe || count == nullptr || objects == nullptr) return std::nullopt;
    if (count->kind != FieldKind::integer || objects->kind != FieldKind::integers) return std::nullopt;
    return BulkFree(*count, *objects);
  }

  // `values` are a record's slots.
  void clear_past_end(uint64_t* values) const {
    std::fill(values + first_ + std::min<uint64_t>(values[count_], size_), values + first_ + size_, 0);
  }

 private:
  BulkFree(const Field& count, const Field& objects)
      : count_(count.slot), first_(objects.slot), size_(objects.slot_count) {}

  uint32_t count_;
  uint32_t first_;
  uint32_t size_;
};

}  // namespace kreel
