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

// Updates the table, and writes a note for a fork, exec or exit, unless it precedes the trace's start. For
// Kind::map, returns the new mapping. For other kinds, the result has a null module.
Mapping apply_change(const TaskChange& change, ProcessTable& table, TraceWriter& writer);

}  // namespace kreel
