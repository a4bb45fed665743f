#include "analyzer/timeline/disk_tracks.h"

#include "analyzer/models/disks/disk_requests.h"
#include "analyzer/replay/missing_events.h"
#include "analyzer/timeline/viewport.h"
#include "format/base/printable.h"

namespace kreel::analyzer::timeline {
namespace {

constexpr size_t kMostDisks = 256, kMostRequestSlices = 1'000'000;

}  // namespace

size_t speed_of(Duration duration) {
  return static_cast<size_t>(std::ranges::upper_bound(kShortestOfSpeed, std::max(duration, Duration{})) -
                             kShortestOfSpeed.begin() - 1);
}

DiskId DiskTracks::find(uint32_t device) const {
  const auto found = std::ranges::find(disks, device, &Disk::device);
  return found != disks.end() ? DiskId{static_cast<uint32_t>(found - disks.begin())} : DiskId::none;
}

DiskTracksBuilder::DiskTracksBuilder(Replay& replay, TimeRange range, Duration resolution,
                                     const DiskTracks* whole)
    : range_(range),
      whole_(whole),
      quick_(length(range), resolution, kMostRequestSlices),
      slow_(length(range), resolution, kMostRequestSlices) {
  if (whole != nullptr) known_ = {.disks = whole->disks, .slow = whole->slow};
  if (whole != nullptr && whole->disks.empty()) return;
  try {
    requests_ = &replay.model<DiskRequests>();
  } catch (const MissingEvents&) {
    return;
  }
  requests_->on_span([this](const DiskSpan& span) { add(span); });
}

void DiskTracksBuilder::add(const DiskSpan& span) {
  const size_t speed = speed_of(elapsed(span.start.time, span.end));
  const bool is_quick = speed < kQuickSpeeds;
  if (span.stage == DiskStage::queue || !range_.touches(span.start.time, span.end) ||
      (whole_ != nullptr && !is_quick))
    return;
  const uint32_t device = span.request.device;
  if (known_.find(device) == DiskId::none) {
    if (whole_ != nullptr || known_.disks.size() == kMostDisks) return;
    known_.disks.push_back({device, printable(requests_->device_name(device))});
  }
  const size_t track = raw(known_.find(device)) * kShortestOfSpeed.size() + speed;
  ends_.resize(std::max(ends_.size(), track + 1));
  Slice slice = Slice::exact(span.start.time, span.end, TaskState::running, raw(span.request.operation));
  slice.begins_unseen = std::exchange(ends_[track], span.end) > slice.begin;
  (is_quick ? quick_ : slow_).add(track, slice);
}

DiskTracks DiskTracksBuilder::build() const {
  return {known_.disks, quick_.so_far(),
          whole_ != nullptr ? known_.slow : std::make_shared<TrackSet>(slow_.so_far())};
}

}  // namespace kreel::analyzer::timeline
