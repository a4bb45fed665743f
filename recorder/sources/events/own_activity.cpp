#include "recorder/sources/events/own_activity.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "format/base/strings.h"
#include "format/system/kernel/common_flags.h"
#include "recorder/machine/host.h"
#include "recorder/machine/proc_tasks.h"

namespace kreel::recorder {

bool is_needed_in_recorder(const EventSelector& selector) {
  constexpr std::array<std::string_view, 14> kSystems{
      "sched", "irq",    "irq_vectors", "preemptirq", "nmi",   "timer", "workqueue",
      "block", "signal", "printk",      "power",      "cpuhp", "oom",   "watchdog"};
  const std::string_view name = selector.name, system = name.substr(0, name.find(':'));
  // A hole in a clock's samples would look like a period with interrupts off.
  if (selector.kind == SelectorKind::counter) return !name.ends_with("faults");
  if (selector.is_uprobe() || system == "syscalls" || system == "raw_syscalls") return false;
  return std::ranges::count(kSystems, system) > 0 || name.find("free") != std::string_view::npos ||
         selector.attributes.get("role") == "free";
}

std::string own_activity_filter() {
  std::vector<std::string> tests;
  if (pid_namespace() == 0) {
    for (const Tid tid : list_threads(Pid{getpid()}))
      tests.push_back(fmt::format("common_pid != {}", raw(tid)));
  }
  // Filters see the host's thread ids, which cannot be learnt from inside a pid namespace.
  if (tests.empty()) {
    std::array<char, 16> name{};
    prctl(PR_GET_NAME, name.data());
    tests.push_back(fmt::format("COMM != \"{}\"", name.data()));
  }
  return fmt::format("({}) || common_flags & {}", join(tests, " && "), common_flags::kInterrupt);
}

}  // namespace kreel::recorder
