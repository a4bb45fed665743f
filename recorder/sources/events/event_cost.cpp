#include "recorder/sources/events/event_cost.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "format/base/file.h"
#include "recorder/machine/clock.h"

namespace kreel::recorder {

uint64_t cost_of_sample(const PlannedEvent& event, bool is_virtual_machine) {
  // Walking a stack takes half as long in a tight loop, and up to twice as long in a large server, whose own
  // work empties the caches.
  constexpr uint64_t kRecord = 700, kStack = 4800, kKprobe = 300, kUprobe = 1500;
  // In a virtual machine, the host takes part in each interrupt.
  const uint64_t interrupt = is_virtual_machine ? 8000 : 1500;
  const std::string_view name = event.type.name;
  uint64_t cost = kRecord + (event.has(PERF_SAMPLE_CALLCHAIN) || event.is_about_other_task ? kStack : 0);
  if (name.starts_with("kprobe:") || name.starts_with("kretprobe:")) cost += kKprobe;
  if (name.starts_with("uprobe:") || name.starts_with("uretprobe:")) cost += kUprobe;
  const EventSource source = event.type.source;
  if (source == EventSource::hardware || source == EventSource::breakpoint || name.ends_with("-clock"))
    cost += interrupt;
  return cost;
}

// Times a piece of kernel work that, like tracing, is mostly branches and calls. The fastest of several tries
// is the least disturbed by other tasks.
double measure_slowness() {
  constexpr Duration kReference{3500};
  const UniqueFd file(open("/proc/thread-self/stat", O_RDONLY | O_CLOEXEC));
  if (!file) return 1;
  Duration fastest = Duration::max();
  std::array<char, 1024> text{};
  for (int attempt = 0; attempt < 64; ++attempt) {
    const Time began = now();
    if (pread(file.get(), text.data(), text.size(), 0) <= 0) return 1;
    fastest = std::min(fastest, now() - began);
  }
  return std::clamp(std::chrono::duration<double>(fastest) / kReference, 0.5, 50.0);
}

}  // namespace kreel::recorder
