// Tasks as /proc shows them. Any may exit at any moment; that is no error, and gives an empty answer.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "format/model/task.h"
#include "format/process/module_pool.h"

namespace kreel {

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
  uint64_t switches = 0;
  std::vector<std::string> stack;  // "schedule+0x5e/0xd0 [module]", innermost first
};

// Reads the time, ids, name and state.
std::optional<ThreadStatus> read_thread(Pid pid, Tid tid);
// Also the count of context switches and, in state D, the kernel stack.
std::optional<ThreadStatus> read_thread_in_full(Pid pid, Tid tid);

// Reads executable mappings, and each file's build id once.
class MappingReader {
 public:
  std::vector<MappedFile> read(Pid pid, bool with_build_ids = true);

 private:
  const std::string& build_id(Pid pid, const MappedFile& file);

  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, std::string> build_ids_;
};

}  // namespace kreel
