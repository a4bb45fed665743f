// Tasks as /proc shows them. Any may exit at any moment; that is no error, and gives an empty answer.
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
};

// Reads the time, ids, name and state.
std::optional<ThreadStatus> read_thread(Pid pid, Tid tid);
// Also the count of context switches and, in state D, the kernel stack. A frozen task is in state T, like
// any other that was paused on purpose.
std::optional<ThreadStatus> read_thread_in_full(Pid pid, Tid tid);

}  // namespace kreel::recorder
