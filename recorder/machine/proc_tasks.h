// Reads tasks from /proc. A task may exit at any moment; the result is then empty, which is not an error.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/model/task.h"

namespace kreel::recorder {

std::vector<Pid> list_processes();
std::vector<Tid> list_threads(Pid pid);
std::optional<Pid> process_of(Tid tid);

struct ThreadStatus {
  Time time{};  // just before it was read
  Pid pid = Pid::unknown;
  Tid tid = Tid::unknown;
  Pid parent = Pid::unknown;
  Comm comm;
  char state = '?';
  bool is_32_bit = false;
  uint64_t switches = 0;
  std::vector<std::string> stack;  // "schedule+0x5e/0xd0 [module]", innermost first
  std::string cgroups;             // the text of its file `cgroup`, if the caller has read that
};

// Reads the time, ids, name and state.
std::optional<ThreadStatus> read_thread(Pid pid, Tid tid);
// As in ThreadStatus. Empty without the privilege, and for a thread that is on a CPU.
std::vector<std::string> read_kernel_stack(Pid pid, Tid tid);
// The freezer of cgroup version 1 leaves a task in state D, with the stack that it had.
bool is_frozen(Pid pid, Tid tid);
// Also reads the count of context switches and, in state D, the kernel stack. A frozen task is reported in
// state T, like other tasks that were stopped on purpose.
std::optional<ThreadStatus> read_thread_in_full(Pid pid, Tid tid);

}  // namespace kreel::recorder
