// What a thread really waited for. Each sleep that another task ended is replaced by what that task did
// meanwhile, and so on, until all of the time belongs to tasks that ran, waited for a CPU, or slept until an
// interrupt.
#pragma once

#include "analyzer/timeline/track_tile.h"

namespace kreel::analyzer::timeline {

struct PathStep {
  ThreadId thread = ThreadId::none;
  TimeRange range;
  TaskState state =
      TaskState::unknown;             // unknown if the trace does not say, or the thread switched too often
  TimeKind kind = TimeKind::unknown;  // of a sleep
};

struct CriticalPath {
  ThreadId waiter = ThreadId::none;
  std::vector<PathStep> steps;  // in time order. Together they cover the range.
};

// `whole` is the tile of the whole trace.
CriticalPath find_critical_path(const TraceReader& trace, const TrackTile& whole, ThreadId waiter,
                                TimeRange range, const Progress& progress = {});

// The steps added up by thread, state and kind, the longest first. Each has the range of its longest step.
std::vector<std::pair<PathStep, Duration>> sum_steps(const CriticalPath& path);

}  // namespace kreel::analyzer::timeline
