// What can be read from a trace's index alone. It is enough to draw a first picture of a trace of any size.
#pragma once

#include "analyzer/results/warning.h"
#include "analyzer/timeline/density.h"
#include "analyzer/timeline/gap_map.h"
#include "format/file/read/trace_reader.h"

namespace kreel::analyzer::timeline {

// The time range of the whole trace. It is never empty.
TimeRange whole_range(const TraceReader& trace);

struct Outline {
  explicit Outline(const TraceReader& trace);

  TimeRange range;
  uint64_t samples = 0;
  std::vector<Cpu> cpus;  // sorted: those online at the start, and any other with an event
  bool has_switches = false;
  // By CPU: how busy it was in each chunk. Without sched_switch events, only whether it had any events there.
  TrackSet load;
  Density density;
  GapMap gaps;
  Warnings warnings;
};

}  // namespace kreel::analyzer::timeline
