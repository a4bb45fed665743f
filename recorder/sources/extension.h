#pragma once

#include "format/file/write/trace_writer.h"
#include "format/system/process/module_pool.h"

namespace kreel::recorder {

using TaskListener = std::function<void(const Task&)>;

// A source of data other than the kernel's events. Setup::make_extensions makes these before the events are
// opened, so that the kernel's filter excludes any threads that they start. All calls come from the drain
// thread and must be quick, or events may be lost.
class Extension {
 public:
  virtual ~Extension() = default;

  // Taken from --max-memory before the rest is shared out.
  virtual size_t memory_needed() const { return 0; }
  // Called at the start of the trace, before the command runs.
  virtual void start(Time) {}
  // Called before the writer is made. May wrap `options.symbols`.
  virtual void prepare(TraceInfo&, WriterOptions&) {}
  // An executable mapping was made, or found in /proc. The first calls come before prepare.
  virtual void on_mapping(Pid, const MappedFile&, const Mapping&) {}
  // A task was found at the start, or has had events, forked, run exec or changed its cgroup. This is called
  // often, and on any thread of the team while the drain thread waits.
  virtual void on_task(const Task&) {}

  // run is called at the start and then at most this often, but not while the output has no room.
  virtual Duration period() const = 0;
  virtual void run(TraceWriter& writer, Time now) = 0;
  // Called after each round of draining. Returning true delays the next flush briefly, as more data is due.
  virtual bool after_round(TraceWriter&) { return false; }
  // How many symbol names it has left out since the last call.
  virtual uint64_t take_missed_names() { return 0; }
  // Does the slow part of settle without waiting. It is called before a snapshot until it returns true, and
  // the rings are drained meanwhile.
  virtual bool get_ready_to_settle(TraceWriter&) { return true; }
  // Called after the last event of the trace or of a snapshot, and before its last frame.
  virtual void settle(TraceWriter&, Time /*end*/) {}
};

}  // namespace kreel::recorder
