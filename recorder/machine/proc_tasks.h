// Reads tasks from /proc. A task may exit at any moment; the result is then empty, which is not an error.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/model/task.h"

namespace kreel::recorder {

// `root` is put before "/proc".
std::vector<Pid> list_processes(const std::string& root = "");
std::vector<Tid> list_threads(Pid pid);
std::optional<Pid> process_of(Tid tid);
// A process in a pid namespace knows its threads by other ids. Only its first 256 threads are searched.
std::optional<Tid> find_thread_by_own_id(Pid pid, Tid own_id);

struct ThreadStatus {
  Time time{};  // just before it was read
  Pid pid = Pid::unknown;
  Tid tid = Tid::unknown;
  Pid parent = Pid::unknown;
  Comm comm;
  char state = '?';
  bool is_32_bit = false;
  int priority = 0;     // as in thread_notes
  Cpu cpu = Cpu::none;  // where it last ran
  uint64_t switches = 0;
  std::vector<std::string> stack;  // "schedule+0x5e/0xd0 [module]", innermost first
  std::string cgroups;             // the text of its file `cgroup`, if the caller has read that
};

// "/proc/PID/task/TID/NAME"
std::string thread_file(Pid pid, Tid tid, std::string_view name);

// Reads all that comes before `switches`.
std::optional<ThreadStatus> read_thread(Pid pid, Tid tid);
// As in ThreadStatus. Empty without the privilege, and for a thread that is on a CPU.
std::vector<std::string> read_kernel_stack(Pid pid, Tid tid);
// The freezer of cgroup version 1 leaves a task in state D, with the stack that it had.
bool is_frozen(Pid pid, Tid tid);
std::optional<uint64_t> count_switches(Pid pid, Tid tid);
// Also reads the count of context switches and, in state D, the kernel stack. A frozen task is reported in
// state T, like other tasks that were stopped on purpose.
std::optional<ThreadStatus> read_thread_in_full(Pid pid, Tid tid);

}  // namespace kreel::recorder
