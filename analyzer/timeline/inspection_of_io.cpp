// The part of the Inspector that looks up system calls and disk requests.
#include "analyzer/models/disks/disk_requests.h"
#include "analyzer/models/syscalls/system_calls.h"
#include "analyzer/timeline/inspection.h"
#include "analyzer/timeline/viewport.h"
#include "format/base/contains.h"

namespace kreel::analyzer::timeline {
namespace {

constexpr size_t kMostRequestsListed = 5;
// How far back the start of a request is looked for, where others have hidden it.
constexpr Duration kLongestRequest = std::chrono::minutes(2);

}  // namespace

std::vector<InspectedRequest> Inspector::best_requests(TimeRange range, size_t most,
                                                       const RequestScore& score) const {
  const DiskTracks& tracks = whole_->disk_tracks;
  if (tracks.disks.empty()) return {};
  Replay replay(trace_, {}, symbols_);
  DiskRequests& requests = replay.model<DiskRequests>();
  requests.keep_stacks();
  std::multimap<Duration, DiskSpan, std::greater<>> best;
  requests.on_span([&](const DiskSpan& span) {
    if (span.stage == DiskStage::queue || tracks.find(span.request.device) == DiskId::none) return;
    if (const auto points = score(span)) best.emplace(*points, span);
    if (best.size() > most) best.erase(std::prev(best.end()));
  });
  replay.read_options().range = {range.begin, range.end + kInstant};
  replay.on_progress(progress_);
  replay.run();
  std::vector<InspectedRequest> found;
  for (const auto& [points, span] : best) {
    const DiskId disk = tracks.find(span.request.device);
    found.push_back({disk,
                     tracks.disks[raw(disk)].name,
                     std::string(to_string(span.request.operation)),
                     span.request.sector,
                     {span.start.time, span.end},
                     span.start.task,
                     span.error,
                     replay.name(span.start.stack)});
  }
  return found;
}

std::vector<InspectedRequest> Inspector::requests_during(TimeRange range) const {
  return best_requests(range, kMostRequestsListed,
                       [](const DiskSpan& span) { return elapsed(span.start.time, span.end); });
}

Inspection Inspector::request_at(const Spot& spot) const {
  Inspection found{.place = spot.place, .time = spot.time};
  const Slice* slice = whole_->disk_tracks.track(spot.place.disk, spot.speed).at(spot.time, spot.reach);
  if (slice == nullptr) return found;
  const Duration longest =
      spot.speed + 1 < kShortestOfSpeed.size() ? kShortestOfSpeed[spot.speed + 1] : kLongestRequest;
  const bool is_whole = !slice->is_merged && !slice->begins_unseen;
  const uint32_t device = whole_->disk_tracks.disks[raw(spot.place.disk)].device;
  // The nearest request, and among those that were in flight at that time the first to end, as it is the one
  // drawn.
  const auto nearness = [&](const DiskSpan& span) -> std::optional<Duration> {
    if (span.request.device != device || speed_of(elapsed(span.start.time, span.end)) != spot.speed)
      return std::nullopt;
    return -std::max(elapsed(spot.time, span.start.time), elapsed(span.end, spot.time));
  };
  // The queue's event before the request's start says which task it belongs to.
  const Time from = std::max(slice->begin - (is_whole ? kShortestOfSpeed.back() : longest), Time{});
  const std::vector<InspectedRequest> nearest = best_requests({from, slice->end}, 1, nearness);
  if (!nearest.empty()) found.request = nearest.front();
  return found;
}

Inspection Inspector::call_at(const Spot& spot) const {
  const auto slice = slice_at(spot.place, spot.time, spot.reach, Part::call);
  if (!slice) return span_at(spot.place, spot.time, spot.reach);
  Inspection found{.place = spot.place, .time = spot.time};
  InspectedCall& call = found.call.emplace(
      InspectedCall{.task = (*whole_->threads)[whole_->threads->find(spot.place.tid, slice->begin)].task,
                    .name = (*whole_->call_names)[slice->who],
                    .range = {slice->begin, slice->end},
                    .has_returned = !slice->ends_unseen});
  constexpr size_t kMostAtOneTime = 8;
  for (const auto& [time, word] :
       {std::pair(slice->begin, ":sys_enter"), std::pair(slice->end, ":sys_exit")}) {
    const EventQuery query{
        .selection = {.range = {time, time + kInstant}}, .tid = spot.place.tid, .symbols = symbols_};
    const EventPage page = read_events(trace_, query, time, 0, kMostAtOneTime, progress_);
    const auto row = std::ranges::find_if(
        page.rows, [word](const EventRow& one) { return contains(one.type->name, word); });
    if (row == page.rows.end()) continue;
    std::ranges::copy_if(row->fields, std::back_inserter(call.fields),
                         [](const auto& field) { return field.first != "__syscall_nr"; });
    if (call.stack.empty()) call.stack = *row->stack;
  }
  call.longest_wait = longest_wait(spot.place, call.range);
  if (!is_idle_call(call.name)) found.requests = requests_during(call.range);
  return found;
}

}  // namespace kreel::analyzer::timeline
