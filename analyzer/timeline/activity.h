#pragma once

#include "analyzer/timeline/track_tile.h"

namespace kreel::analyzer::timeline {

// By ThreadId: about how many nanoseconds of the range the thread ran or was held up. It is above 0 for a
// thread that has any event there. `whole` is the tile of the whole trace, so a very short range is judged by
// its surroundings.
std::vector<double> activity_in(const TrackTile& whole, TimeRange range);

}  // namespace kreel::analyzer::timeline
