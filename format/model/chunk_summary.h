// What a chunk of events holds, known without decoding it: enough for totals and for an overview.
#pragma once

#include <vector>

#include "format/model/gap.h"

namespace kreel {

struct TraceInfo;

struct CpuRun {
  Cpu cpu{};
  uint32_t count = 0;
  // The sum of the intervals between consecutive events, except those that end in an event of the idle task.
  // If sched_switch is recorded, this is how long the CPU ran tasks.
  Duration busy{};
};

struct ChunkSummary {
  std::vector<CpuRun> runs;
  std::vector<TypeCount> types;
  std::vector<Gap> gaps;
  uint32_t late = 0;  // events that were written after the watermark had passed them

  // The number of events, not counting notes.
  uint64_t samples(const TraceInfo& info) const;
};

}  // namespace kreel
