// The BPF programs that are part of the recorder. Nothing is pinned, so the kernel detaches and unloads them
// when the process ends, however it ends.
#pragma once

#include <cstddef>
#include <memory>

namespace kreel::recorder {

class OwnPrograms;

// Which of the programs to load.
struct ProgramChoice {
  // Loading takes this much of the recorder's memory for a moment.
  static constexpr size_t kLoadBytes = size_t{13} << 20;

  bool waits = false;
  bool locks = false;         // needs lock:contention_begin, of Linux 5.19
  bool allocations = false;   // needs Linux 6.1
  bool hidden_frees = false;  // kfree_rcu and bulk frees; needs a kernel that can trace its functions
};

// Attaches nothing. Throws an Error that says why loading is not possible.
std::shared_ptr<OwnPrograms> load_own_programs(ProgramChoice choice);

}  // namespace kreel::recorder
