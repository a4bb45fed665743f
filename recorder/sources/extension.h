#pragma once

#include "format/file/write/trace_writer.h"
#include "format/system/process/module_pool.h"

namespace kreel::recorder {

// Something that adds to a recording beside the kernel's events. Extensions are made in make_extensions,
// before the events are opened: threads that they start then are kept out of the trace by the kernel. All
// calls come from the drain thread, where every moment spent risks losing events.
class Extension {
 public:
  virtual ~Extension() = default;

  // Taken from --max-memory before the rest is shared out.
  virtual size_t memory_needed() const { return 0; }
  // At the trace's start, before a command is let run.
  virtual void start(Time) {}
  // Before the writer is made. `options.symbols` may be wrapped.
  virtual void prepare(TraceInfo&, WriterOptions&) {}
  // An executable mapping was made, or found in /proc. The first calls come before prepare.
  virtual void on_mapping(Pid, const MappedFile&, const Mapping&) {}

  // How often to call run: at the start, and then at most this often. Not while the output has no room.
  virtual Duration period() const = 0;
  virtual void run(TraceWriter& writer, Time now) = 0;
  // After each round of draining. True asks that the next flush wait a moment for more.
  virtual bool after_round(TraceWriter&) { return false; }
  // How many names it has left out since the last call.
  virtual uint64_t take_missed_names() { return 0; }
  // After the last event of the trace, or of a snapshot, and before its last frame.
  virtual void settle(TraceWriter&, Time /*end*/) {}
};

}  // namespace kreel::recorder
