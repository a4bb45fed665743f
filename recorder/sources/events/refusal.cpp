#include "recorder/sources/events/refusal.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>

#include "recorder/machine/kernel_files.h"
#include "recorder/perf/perf_event.h"

namespace kreel::recorder {
namespace {

std::string advice(const perf_event_attr& attr, int code) {
  if (code == EACCES || code == EPERM) {
    if (geteuid() == 0) {
      return "no permission, even as root. A container needs CAP_PERFMON and a seccomp profile that allows "
             "perf_event_open; a locked-down kernel allows no tracing";
    }
    return fmt::format(
        "no permission (kernel.perf_event_paranoid is {}). Run as root or with CAP_PERFMON, or "
        "run 'sudo sysctl kernel.perf_event_paranoid=-1'",
        read_sysctl("kernel.perf_event_paranoid").value_or("unknown"));
  }
  if (code == EMFILE || code == ENFILE) {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    return fmt::format(
        "each event needs a descriptor for every CPU and followed thread, and the limit is {}. "
        "Raise it (ulimit -n), or record fewer events",
        limit.rlim_cur);
  }
  if (code == ENOSYS) return "this kernel, or its sandbox, has no perf events";
  if (attr.type == PERF_TYPE_BREAKPOINT) {
    return code == ENOSPC ? "the CPU's breakpoint registers are all in use"
                          : "the CPU cannot watch this address for this access (x86 has w, rw and x)";
  }
  const bool is_hardware = attr.type != PERF_TYPE_SOFTWARE && attr.type != PERF_TYPE_TRACEPOINT;
  if (is_hardware && (code == ENOENT || code == ENODEV || code == EOPNOTSUPP || code == EINVAL)) {
    return "this machine has no hardware counter that can sample this event, as is usual in a virtual "
           "machine. "
           "cpu-clock works everywhere";
  }
  return fmt::format("the kernel refused it ({})", std::strerror(code));
}

}  // namespace

Error explain_refusal(std::string_view name, const perf_event_attr& attr, int code) {
  return Error(fmt::format("cannot record {}: {}", name, advice(attr, code)));
}

void require_perf_events() {
  if (const int code = try_event(dummy_attr()); code != 0)
    throw explain_refusal("anything", dummy_attr(), code);
}

}  // namespace kreel::recorder
