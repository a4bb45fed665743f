// What the index alone tells of a trace: enough for a first picture, at any size.
#pragma once

#include "analyzer/results/warning.h"
#include "analyzer/timeline/density.h"
#include "analyzer/timeline/gap_map.h"
#include "format/file/read/trace_reader.h"

namespace kreel::analyzer::timeline {

// All that a trace holds. Never empty.
TimeRange whole_range(const TraceReader& trace);

struct Outline {
  explicit Outline(const TraceReader& trace);

  TimeRange range;
  uint64_t samples = 0;
  std::vector<Cpu> cpus;  // sorted: those online at the start, and any other with an event
  bool has_switches = false;
  // By CPU. With switches, how busy it was in each chunk; without, only that it had events there.
  TrackSet load;
  Density density;
  GapMap gaps;
  Warnings warnings;
};

}  // namespace kreel::analyzer::timeline
