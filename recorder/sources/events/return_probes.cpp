#include "recorder/sources/events/return_probes.h"

#include <algorithm>
#include <array>

namespace kreel::recorder {
namespace {

// In any implementation, these functions call no code of the program and are not cancellation points. No
// other function can be proved safe from its file: an exception can come from a callback or a plugin, and a
// fiber switch is a few instructions under any name.
constexpr auto kSafeFunctions = std::to_array<std::string_view>(
    {"malloc", "calloc", "realloc", "reallocarray", "free", "memalign", "aligned_alloc", "posix_memalign",
     "valloc", "pvalloc", "strdup", "strndup", "mmap", "mmap64", "munmap", "mremap", "brk", "sbrk"});

// On these kernels a return probe makes a system call of its own, which a seccomp filter may forbid.
bool trips_seccomp(std::string_view architecture, KernelVersion kernel) {
  const auto is_in = [&](KernelVersion first, KernelVersion mended) {
    return first <= kernel && kernel < mended;
  };
  return architecture == "x86_64" && (is_in({6, 11}, {6, 12, 14}) || is_in({6, 13}, {6, 13, 3}));
}

}  // namespace

std::optional<std::string> ReturnProbe::danger() const {
  if (trips_seccomp(architecture, kernel)) {
    return "on Linux 6.11 to 6.12.13 and 6.13 to 6.13.2, a return probe kills any program that runs under a "
           "seccomp filter, as those in containers and many services do";
  }
  if (is_in_go) return "the file is a Go program, which a return probe can crash, as Go moves its stacks";
  if (std::ranges::count(kSafeFunctions, function) > 0) return std::nullopt;
  return "a return probe kills the program if an exception is thrown through the function, or if a fiber or "
         "a coroutine switches stacks inside it";
}

}  // namespace kreel::recorder
