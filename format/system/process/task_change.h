#pragma once

#include "format/system/process/process_table.h"

namespace kreel {

class TraceWriter;

// One of perf's FORK, COMM, EXIT, MMAP and MMAP2 records.
struct TaskChange {
  enum class Kind : uint8_t { fork, rename, exec, exit, map };

  Kind kind{};
  Time time{};
  Pid pid = Pid::unknown;
  Tid tid = Tid::unknown;
  Pid parent_pid = Pid::unknown;  // of a fork
  Tid parent_tid = Tid::unknown;
  std::optional<Comm> comm;  // of a rename or an exec; of a fork only if the name is not inherited
  MappedFile file;           // of a map
};

// Changes the table, and writes the note for a start, an exec or an exit. A change from before the trace's
// start gets no note. Returns the new mapping of a map; after any other change it has no module.
Mapping apply_change(const TaskChange& change, ProcessTable& table, TraceWriter& writer);

}  // namespace kreel
