#pragma once

#include "analyzer/live/snapshot_planner.h"

namespace kreel {

struct SavedSnapshot {
  std::string path;
  TimeRange range;  // what it holds, which is less than planned if the source lacked the rest
  uint64_t bytes = 0;
};

// Cuts the range out of `source`, a file, into a new trace in `folder`, with a mark at the cause's end.
// `goes_on` says that the source is unfinished only because its recording has not ended. Throws an Error.
SavedSnapshot save_snapshot(const TraceReader& source, const PlannedSnapshot& plan, const std::string& folder,
                            bool goes_on);

}  // namespace kreel
