#pragma once

#include <algorithm>

#include "format/base/time.h"
#include "format/model/event_type.h"
#include "format/model/stack.h"
#include "format/model/task.h"

namespace kreel {

// An event as replay delivers it. `type` lives as long as the reader; the other pointers only until the
// cursor moves on, so copy what must be kept.
struct Event {
  Time time{};
  const EventType* type = nullptr;
  const Task* task = nullptr;    // what was running; never null
  const Stack* stack = nullptr;  // null if none was recorded
  Record record;
  SymbolSource* symbols = nullptr;  // never null
  Cpu cpu{};
};

// A duration in one of the recorder's notes. It cannot reach back beyond the clock's start.
inline Duration duration_in(const Event& note, size_t slot) {
  return Duration(
      static_cast<int64_t>(std::min(note.record.values[slot], static_cast<uint64_t>(to_ns(note.time)))));
}

}  // namespace kreel
