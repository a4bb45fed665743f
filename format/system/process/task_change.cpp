#include "format/system/process/task_change.h"

#include <array>

#include "format/file/write/trace_writer.h"

namespace kreel {

Mapping apply_change(const TaskChange& change, ProcessTable& table, TraceWriter& writer) {
  const bool is_in_trace = change.time >= writer.info().start;
  const Time time = is_in_trace ? change.time : Time{};
  const auto note = [&](Note kind, const Task& task, const Record& record = {}) {
    if (is_in_trace) writer.add_note(kind, time, task, record);
  };
  switch (change.kind) {
    case TaskChange::Kind::fork: {
      const std::array<uint64_t, 2> parent{static_cast<uint64_t>(raw(change.parent_pid)),
                                           static_cast<uint64_t>(raw(change.parent_tid))};
      Task child = table.fork(time, change.pid, change.tid, change.parent_pid, change.parent_tid);
      if (change.comm) child = table.rename(time, change.pid, change.tid, *change.comm);
      note(Note::task_start, child, {.values = parent.data()});
      break;
    }
    case TaskChange::Kind::rename:
      table.rename(time, change.pid, change.tid, change.comm.value_or(Comm()));
      break;
    case TaskChange::Kind::exec:
      note(Note::task_exec, table.exec(time, change.pid, change.tid, change.comm.value_or(Comm())));
      break;
    case TaskChange::Kind::exit:
      note(Note::task_exit, table.exit(time, change.pid, change.tid));
      break;
    case TaskChange::Kind::map:
      if (shows_32_bit_program(change.file)) table.mark_32_bit(time, change.pid, change.tid);
      return table.map(time, change.pid, change.file);
  }
  return {};
}

}  // namespace kreel
