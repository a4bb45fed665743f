// What the chunk encoder and decoder agree on, beyond the schema.
//
// Events are stored by CPU, then by time. Three columns have a row for every event: site, task and delay.
// Then come the strings, and for each type a column for each slot, with a row for each event of that type.
#pragma once

#include <vector>

#include "format/model/event_type.h"

namespace kreel::chunk_layout {

inline constexpr size_t kSiteColumn = 0;
inline constexpr size_t kTaskColumn = 1;
inline constexpr size_t kDelayColumn = 2;
inline constexpr size_t kStringsColumn = 3;
inline constexpr size_t kFirstSlotColumn = 4;

// A slot's column may be predicted from a "key": the events' sites (key 0), their tids (key 1), or an earlier
// column of the same type (keys 2 and up).
inline constexpr size_t kFirstSlotKey = 2;

// A "site" is an event type plus a stack. Sites predict well, as the kernel repeats the same sequences.
constexpr uint64_t make_site(TypeId type, uint32_t stack) { return uint64_t{stack} << 16 | raw(type); }
constexpr uint32_t site_type(uint64_t site) { return site & 0xffff; }
constexpr uint64_t site_stack(uint64_t site) { return site >> 16; }

// A type's slots in the order of their columns. Text comes last, because a name can usually be predicted from
// a number (a pid), but seldom the other way round.
struct SlotOrder {
  explicit SlotOrder(const EventType& type);

  std::vector<uint32_t> slots;
  size_t first_text = 0;
};

}  // namespace kreel::chunk_layout
