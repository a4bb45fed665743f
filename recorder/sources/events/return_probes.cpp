#include "recorder/sources/events/return_probes.h"

#include "format/recording/presets/allocator_functions.h"

namespace kreel::recorder {
namespace {

// In any implementation, an allocator's functions call no code of the program and are not cancellation
// points. No other function can be proved safe from its file: an exception can come from a callback or a
// plugin, and a fiber switch is a few instructions under any name.
bool is_safe(std::string_view function) {
  const AllocatorFunction* known = find_allocator_function(function);
  return function == "mmap64" || (known != nullptr && known->kind != AllocatorFunction::Kind::throws &&
                                  !known->name.starts_with('*'));
}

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
  if (is_safe(function)) return std::nullopt;
  return "a return probe kills the program if an exception is thrown through the function, or if a fiber or "
         "a coroutine switches stacks inside it";
}

}  // namespace kreel::recorder
