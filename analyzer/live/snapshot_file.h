#pragma once

#include "analyzer/live/snapshot_planner.h"

namespace kreel::analyzer {

struct SavedSnapshot {
  std::string path;
  TimeRange range;  // what it holds, which is less than planned if the source lacked the rest
  uint64_t bytes = 0;
};

struct SnapshotSource {
  TraceReader trace;     // a file
  bool goes_on = false;  // it is unfinished only because its recording has not ended
};

// Cuts the range into a new trace in `folder`, with a mark at the cause's end. Throws an Error.
SavedSnapshot save_snapshot(const SnapshotSource& source, const PlannedSnapshot& plan,
                            const std::string& folder);

}  // namespace kreel::analyzer
