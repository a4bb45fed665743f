#include "analyzer/timeline/activity.h"

#include <numeric>

#include "analyzer/results/time_ranges.h"

namespace kreel::analyzer::timeline {

std::vector<double> activity_in(const TrackTile& whole, TimeRange range) {
  constexpr int kPieces = 200;
  std::vector<double> activity(whole.threads->size());
  for (uint32_t thread = 0; thread < activity.size(); ++thread) {
    for (const ThreadLane lane :
         {ThreadLane::states, ThreadLane::samples, ThreadLane::events, ThreadLane::calls}) {
      for (const Slice& slice :
           whole.track(ThreadId{thread}, lane).slices(range, length_of(range) / kPieces)) {
        const double share = std::accumulate(slice.shares.begin(), slice.shares.end(), 0.0) / kWholeShare;
        if (lane == ThreadLane::states || lane == ThreadLane::samples) {
          activity[thread] += share * nanoseconds_in(intersection({slice.begin, slice.end}, range));
        } else if (range.contains(slice.begin) || range.contains(slice.end)) {
          activity[thread] += 1;
        }
      }
    }
  }
  return activity;
}

}  // namespace kreel::analyzer::timeline
