// When a trace's end is cut off, so are the frees of objects that were still in use. The cut names those
// objects in notes at its last instant, so that they are not taken for leaks.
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

// The objects that are allocated in `range`, outlive it, and are gone by the end of the file.
std::vector<FreedLater> find_freed_later(const TraceReader& trace, TimeRange range);

}  // namespace kreel::analyzer
