// Turns selectors into events that the kernel only counts, without taking samples.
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

  // A hardware event needs one of a few counter registers, and may be multiplexed with others.
  bool is_hardware() const { return attr.type != PERF_TYPE_SOFTWARE && attr.type != PERF_TYPE_TRACEPOINT; }
};

struct CountPlan {
  std::vector<CountedEvent> events;
  std::vector<std::string> warnings;
};

// The events to open for a selector. Throws if it matches nothing, or cannot be counted.
std::vector<CountedEvent> describe_counts(EventSelector selector, const EventOptions& options,
                                          Tracefs& tracefs);

// The distinct events that the kernel can count for this target. An event that it cannot count is an error,
// or a warning if the event is `optional`.
CountPlan plan_counts(const std::vector<std::string>& selectors, EventOptions options, const Target& target,
                      Tracefs& tracefs);

}  // namespace kreel::recorder
