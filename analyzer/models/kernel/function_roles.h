// What kreel knows about kernel functions by their names. The names change from one kernel to the next, so
// all of them are in the one table behind this header.
#pragma once

#include "analyzer/results/call_stack.h"

namespace kreel::analyzer {

enum class FunctionRole : uint8_t {
  tracing,            // the handler of a tracepoint
  waiting_machinery,  // sleeping, waking, locking or delaying; its caller is more informative
  waits_for_disk,
  waits_for_file_system,  // for its journal or its writeback
  waits_for_other_cpu,    // spins until another CPU answers or releases a lock
  waits_by_design,        // may sleep in state D for long on a healthy machine
  writes_files,
  freezer,
  wakes_task,
  runs_softirqs,
  runs_interrupts,
  starts_interrupt,  // the frames beyond it belong to the code that was interrupted
  enables_interrupts,
  timer_entry,
  timer_handler,
  returns_to_user,
  allocator,
  keeps_memory,  // allocates memory that is meant to outlive the call, and often the task
  opens_file,    // allocates a file or a socket, which a descriptor normally holds
  makes_dentry,
};

bool has_role(const NamedFrame& frame, FunctionRole role);
// Whether any frame of the stack has the role.
bool passes_through(const CallStack& stack, FunctionRole role);

}  // namespace kreel::analyzer
