// From selectors to events that the kernel counts, and never samples.
#pragma once

#include "recorder/sources/events/event_plan.h"
#include "recorder/sources/events/target.h"

namespace kreel::recorder {

struct CountedEvent {
  std::string name;  // with its modifiers: "cycles:u"
  EventType notes;   // the type of its readings
  perf_event_attr attr{};
  std::string kernel_filter;
  std::vector<Cpu> cpus;  // the only ones that it exists on; empty for all

  // Such an event needs one of a few counters, and may have to take turns with others.
  bool is_hardware() const { return attr.type != PERF_TYPE_SOFTWARE && attr.type != PERF_TYPE_TRACEPOINT; }
};

struct CountPlan {
  std::vector<CountedEvent> events;
  std::vector<std::string> warnings;
};

// Says what to ask the kernel for. Throws for a selector that names nothing, or that cannot be counted.
std::vector<CountedEvent> describe_counts(EventSelector selector, const EventOptions& options,
                                          Tracefs& tracefs);

// The distinct events that the kernel will count for this target. One that it will not is an error, or if it
// is `optional` a warning.
CountPlan plan_counts(const std::vector<std::string>& selectors, EventOptions options, const Target& target,
                      Tracefs& tracefs);

}  // namespace kreel::recorder
