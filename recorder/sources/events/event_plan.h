// Turns selectors into the perf events to open.
#pragma once

#include <linux/perf_event.h>

#include "format/recording/selectors/filter.h"
#include "format/system/events/event_format.h"
#include "recorder/sources/events/event_options.h"
#include "recorder/sources/events/probes.h"

namespace kreel::recorder {

// One EventType of the trace. Its position in the plan is its TypeId.
struct PlannedEvent {
  EventType type;
  perf_event_attr attr{};
  std::optional<EventFormat> format;  // of a tracepoint or probe
  std::string probe;                  // its name in tracefs, if the recorder made it
  std::vector<Cpu> cpus;              // the only ones that it exists on; empty for all
  size_t most_frames = SIZE_MAX;      // the depth at which the kernel stops unwinding
  bool in_recorder = false;           // kept when it happens in the recorder's own threads
  std::vector<Filter> triggers;       // a sample that passes any of these triggers a snapshot
  std::vector<std::string> bpf_filters;
  EventUse use = EventUse::named;
  // For an event that a BPF program writes to: called with each of its descriptors.
  std::function<void(Cpu, int descriptor)> on_open;
  // The sample's task and stack are those of a LongWaitRecord in its raw data.
  bool is_about_other_task = false;

  bool has(perf_event_sample_format part) const { return (attr.sample_type & part) != 0; }
  // Whether its samples hold addresses of code.
  bool has_locations() const { return has(PERF_SAMPLE_CALLCHAIN) || has(PERF_SAMPLE_IP); }
};

// Expands globs, merges selections of the same event, makes probes and checks filters and attributes.
// `options.selections` and `options.stacks` are not read: `selections` has all events, with their stacks.
std::vector<PlannedEvent> plan_events(const std::vector<Selection>& selections, const EventOptions& options,
                                      Tracefs& tracefs, Probes& probes);

}  // namespace kreel::recorder
