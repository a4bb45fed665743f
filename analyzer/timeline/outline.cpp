#include "analyzer/timeline/outline.h"

#include "analyzer/models/scheduler/sched_events.h"
#include "analyzer/replay/recording_warnings.h"
#include "analyzer/replay/trace_warnings.h"
#include "analyzer/timeline/viewport.h"
#include "format/base/sort_unique.h"

namespace kreel::analyzer::timeline {
namespace {

constexpr int64_t kDivisions = 1024;
constexpr size_t kMostLoadSlices = 500'000;

Slice load_slice(Time first, Time last, double busy_fraction) {
  const double share =
      std::clamp(busy_fraction * kWholeShare, busy_fraction > 0 ? 1.0 : 0.0, double{kWholeShare});
  Slice slice = Slice::exact(first, last, TaskState::unknown, 0);
  slice.shares[0] = static_cast<uint8_t>(share);
  slice.is_merged = slice.is_mixed = true;
  return slice;
}

}  // namespace

TimeRange whole_range(const TraceReader& trace) {
  const TraceStatus& status = trace.status();
  return {status.begin, std::max(status.begin, status.end) + Duration{1}};
}

Outline::Outline(const TraceReader& trace)
    : range(whole_range(trace)),
      cpus(trace.info().cpus),
      has_switches(SchedEvents(trace.info()).switches != nullptr),
      density(range),
      gaps(length(range)) {
  TrackSetBuilder builder(length(range), length(range) / kDivisions, kMostLoadSlices);
  const auto on_chunk = [&](Time first, Time last, const ChunkSummary& chunk) {
    const auto span = static_cast<double>(elapsed(first, last).count() + 1);
    uint64_t count = 0;
    for (const CpuRun& run : chunk.runs) {
      if (run.cpu == Cpu::none) continue;
      count += run.count;
      const double busy = has_switches ? static_cast<double>(run.busy.count()) / span : 1;
      builder.add(raw(run.cpu), load_slice(first, last, busy));
    }
    samples += count;
    density.add(first, last, count);
  };
  GapTotals totals;
  Cursor cursor = trace.read({.index_only = true, .on_chunk = on_chunk});
  while (const auto step = cursor.next()) {
    if (step->gap == nullptr) continue;
    gaps.add(*step->gap);
    totals.add(*step->gap);
  }
  warnings = trace_warnings(cursor.status(), totals);
  add_recording_warnings(trace, warnings);
  load = builder.finish();
  density.finish();
  gaps.finish();

  for (uint32_t cpu = 0; cpu < load.size(); ++cpu) {
    if (!load[cpu].empty()) cpus.push_back(Cpu{cpu});
  }
  sort_unique(cpus);
}

}  // namespace kreel::analyzer::timeline
