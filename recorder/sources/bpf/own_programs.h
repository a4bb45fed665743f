// The BPF programs that are part of the recorder. Nothing is pinned, so the kernel detaches and unloads them
// when the process ends, however it ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace kreel::recorder {

class OwnPrograms;

// How kfree_rcu and bulk frees are seen, which have no tracepoint.
enum class HiddenFrees : uint8_t { unseen, by_fentry, by_arm64_kprobe };

// Which of the programs to load.
struct ProgramChoice {
  // Loading takes this much of the recorder's memory for a moment.
  static constexpr size_t kLoadBytes = size_t{13} << 20;

  bool waits = false;
  bool locks = false;        // needs lock:contention_begin, of Linux 5.19
  bool allocations = false;  // needs Linux 6.1
  HiddenFrees hidden_frees = HiddenFrees::unseen;
};

// Attaches nothing. Throws an Error that says why loading is not possible.
std::shared_ptr<OwnPrograms> load_own_programs(ProgramChoice choice);

}  // namespace kreel::recorder
