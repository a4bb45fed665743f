// Cutting off a trace's end also removes the frees of objects that were still in use. `kreel cut` lists those
// objects in notes at the end of the new trace, so that they are not taken for leaks.
#pragma once

#include "analyzer/models/heap/memory_events.h"
#include "format/model/task.h"

namespace kreel {
class TraceReader;
}

namespace kreel::analyzer {

struct FreedLater {
  MemoryKind kind = MemoryKind::other;
  Pid pid = Pid::unknown;  // whose address it is, for MemoryKind::process
  uint64_t address = 0;

  auto operator<=>(const FreedLater&) const = default;
};

// "kreel:freed_later", with the fields kind and address. The note's task has the pid.
EventType make_freed_later_type();

// The objects that are allocated in `range` and freed after it.
std::vector<FreedLater> find_freed_later(const TraceReader& trace, TimeRange range);

}  // namespace kreel::analyzer
