#pragma once

#include "analyzer/live/snapshot_planner.h"

namespace kreel::analyzer {

struct SavedSnapshot {
  std::string path;
  TimeRange range;  // the range saved, which is shorter than planned if the source lacked the rest
  uint64_t bytes = 0;
};

struct SnapshotSource {
  TraceReader trace;                // always a file, never a pipe
  bool is_still_recording = false;  // the trace is unfinished only because its recording has not ended
};

// Saves the planned range as a new trace in `folder`, with a mark where the cause ended. Throws an Error.
SavedSnapshot save_snapshot(const SnapshotSource& source, const PlannedSnapshot& plan,
                            const std::string& folder);

}  // namespace kreel::analyzer
