// Events that are not tracepoints: perf's software, hardware and cache events, raw codes, a PMU's named
// events, and breakpoints.
#pragma once

#include <linux/perf_event.h>

#include <optional>
#include <string>
#include <vector>

#include "format/model/event_type.h"

namespace kreel::recorder {

struct Counter {
  perf_event_attr attr{};
  EventSource source = EventSource::software;
  // Fires so often that it is sampled at a frequency unless told otherwise.
  bool is_continuous = false;
  bool has_address = false;
  std::vector<Cpu> cpus;  // those that its PMU serves; empty for all
};

inline constexpr std::string_view kPmuFolder = "/sys/bus/event_source/devices";

// A PMU's event is "name", "pmu:name" or "pmu:rNNN". Does not check that this machine can sample it.
std::optional<Counter> find_counter(std::string_view name, std::string_view pmu_folder = kPmuFolder);
// For "mem:ADDR[:rwx]", which the selector's parser has checked.
Counter make_breakpoint(std::string_view name);
std::vector<std::string> counter_names();
// Whether the kernel would let the recorder sample it.
bool can_sample(const Counter& counter);

}  // namespace kreel::recorder
