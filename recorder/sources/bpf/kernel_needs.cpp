#include "recorder/sources/bpf/kernel_needs.h"

#include "format/system/kernel/kernel_version.h"
#include "recorder/machine/host.h"

namespace kreel::recorder {

std::string_view lack_of_lock_holders(Tracefs& tracefs) {
  if (tracefs.has_event("lock:contention_begin")) return "";
  return "before Linux 5.19, the holder of a kernel lock is known only after the wait has ended";
}

// The tracepoints of the kernel's allocators had other arguments before.
std::string_view lack_of_leak_samples() {
  if (KernelVersion::parse(kernel_release()) >= KernelVersion{6, 1}) return "";
  return "before Linux 6.1, the default preset shows what grows in the kernel, but not which function leaks "
         "it; --preset kmemleak shows that";
}

}  // namespace kreel::recorder
