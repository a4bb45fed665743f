// The requests of each disk as tracks. Requests overlap, and a track's slices cannot, so a disk has one track
// for each speed. A slow request then never hides behind quick ones.
#pragma once

#include <memory>
#include <string>

#include "analyzer/timeline/track.h"

namespace kreel::analyzer {
class Replay;
struct DiskSpan;
class DiskRequests;
}  // namespace kreel::analyzer

namespace kreel::analyzer::timeline {

enum class DiskId : uint32_t { none = 0xffffffff };

// The speeds are numbered from the quickest. Each takes the requests that last at least this long.
inline constexpr std::array<Duration, 4> kShortestOfSpeed{
    Duration{}, std::chrono::milliseconds(1), std::chrono::milliseconds(10), std::chrono::milliseconds(100)};
// Slow requests are few, so the tile of the whole trace has them for all tiles.
inline constexpr size_t kQuickSpeeds = 2;
size_t speed_of(Duration duration);

struct Disk {
  uint32_t device = 0;
  std::string name;  // printable
};

// A slice's `who` is a BlockOperation. Where requests overlap, the later to end has an unseen beginning.
struct DiskTracks {
  std::vector<Disk> disks;  // by DiskId
  TrackSet quick;
  std::shared_ptr<TrackSet> slow = std::make_shared<TrackSet>();

  const Track& track(DiskId disk, size_t speed) const {
    return (speed < kQuickSpeeds ? quick : *slow)[raw(disk) * kShortestOfSpeed.size() + speed];
  }
  DiskId find(uint32_t device) const;
};

class DiskTracksBuilder {
 public:
  // Subscribes to `replay`, and must not move. `whole` is null for the pass over the whole trace.
  DiskTracksBuilder(Replay& replay, TimeRange range, Duration resolution, const DiskTracks* whole);

  // The tracks so far.
  DiskTracks build() const;

 private:
  void add(const DiskSpan& span);

  const TimeRange range_;
  const DiskTracks* const whole_;
  DiskRequests* requests_ = nullptr;
  DiskTracks known_;
  TrackSetBuilder quick_, slow_;
  std::vector<Time> ends_;  // by track
};

}  // namespace kreel::analyzer::timeline
