#include "analyzer/timeline/inspection.h"

#include <map>

#include "analyzer/models/scheduler/scheduler.h"
#include "analyzer/results/time_ranges.h"

namespace kreel::analyzer::timeline {
namespace {

struct Beginning {
  CallStack stack;
  std::optional<Wakeup> wakeup;
};

// Replays only the instant at which a span begins, to get its stack and wakeup from the scheduler model.
Beginning read_beginning(const TraceReader& trace, const SymbolOptions& symbols, const Task& task,
                         const Slice& slice) {
  Replay replay(trace, {}, symbols);
  Scheduler& scheduler = replay.model<Scheduler>();
  scheduler.keep_stacks();
  replay.read_options().range = {slice.begin, slice.begin + Duration{1}};
  replay.run();
  Beginning found;
  scheduler.visit_open_spans([&](const TaskSpan& span) {
    if (span.task.tid != task.tid) return;
    found.stack = replay.name(span.stack);
    const Waker& waker = span.waker;
    if (span.state != TaskState::runnable || span.preempted || waker.cpu == Cpu::none) return;
    found.wakeup = {waker.time, waker.source, waker.cpu,     waker.task, replay.name(waker.stack),
                    task,       slice.end,    Cpu{slice.who}};
  });
  return found;
}

// If a task was already asleep when the recording began, its stack is in a task_state note.
CallStack noted_stack(const TraceReader& trace, const SymbolOptions& symbols, const Task& task,
                      const Slice& slice, const Progress& progress) {
  if (trace.info().types_named(note_name(Note::task_state)).empty()) return {};
  const EventQuery query{.selection = {.range = {.end = slice.end + Duration{1}}},
                         .tid = task.tid,
                         .search = std::string(note_name(Note::task_state)),
                         .needs_stack = true,
                         .symbols = symbols};
  const EventPage page = read_events(trace, query, slice.begin, 0, 1, progress);
  return page.rows.empty() ? CallStack{} : *page.rows.front().stack;
}

EventQuery on_row(EventQuery query, Place place) {
  if (place.is_thread()) {
    query.tid = place.tid;
  } else if (place.cpu != Cpu::none) {
    query.selection.cpus = {place.cpu};
  }
  return query;
}

}  // namespace

Inspection inspection_of(EventRow event) {
  return {.place = {.cpu = event.cpu}, .time = event.time, .event = std::move(event)};
}

const Track& Inspector::track_of(const TrackTile& tile, Place place, Time time, Part part) const {
  if (!place.is_thread()) return tile.track(place.cpu, CpuLane::tasks);
  return tile.track(tile.threads->find(place.tid, time),
                    part == Part::call ? ThreadLane::calls : ThreadLane::states);
}

// Reads the range again if the whole trace's tile has merged any of its slices.
std::vector<Slice> Inspector::slices_in(Place place, TimeRange range, Part part) const {
  const auto coarse = track_of(*whole_, place, range.end, part).slices(range);
  if (std::ranges::none_of(coarse, [](const Slice& slice) { return slice.is_merged; }))
    return {coarse.begin(), coarse.end()};
  TileRequest request{.range = range, .threads = std::vector<ThreadId>{}};
  if (place.is_thread()) request.threads->push_back(whole_->threads->find(place.tid, range.end));
  const TrackTile tile = read_tile(trace_, request, whole_, progress_);
  const auto fine = track_of(tile, place, range.end, part).slices(range);
  return {fine.begin(), fine.end()};
}

std::optional<Slice> Inspector::slice_at(Place place, Time time, Duration reach, Part part) const {
  const Slice* slice = whole_ != nullptr ? track_of(*whole_, place, time, part).at(time, reach) : nullptr;
  if (slice == nullptr) return std::nullopt;
  if (!slice->is_merged) return *slice;
  time = std::clamp(time, slice->begin, slice->end);
  const Track exact(slices_in(place, {time - reach, time + reach + kInstant}, part), {});
  slice = exact.at(time, reach);
  return slice != nullptr && !slice->is_merged ? std::optional(*slice) : std::nullopt;
}

// A wait that holds the thread up goes before a sleep that may be its way of waiting for work, unless it is
// tiny.
std::optional<Slice> Inspector::longest_wait(Place place, TimeRange range) const {
  constexpr int kWeightOfLoss = 20;
  const auto weight = [&](const Slice& slice) {
    if (slice.is_merged || slice.state == TaskState::running) return Duration{};
    const bool is_loss = slice.shares[1] > 0 || slice.shares[2] > 0;
    return length_of(intersection({slice.begin, slice.end}, range)) / (is_loss ? 1 : kWeightOfLoss);
  };
  const auto heaviest = [&](std::span<const Slice> slices) {
    const auto found = std::ranges::max_element(slices, {}, weight);
    return found != slices.end() && weight(*found) > Duration{} ? std::optional(*found) : std::nullopt;
  };
  const auto coarse = heaviest(track_of(*whole_, place, range.end, Part::span).slices(range));
  return coarse && weight(*coarse) >= whole_->thread_tracks.resolution() ? coarse
                                                                         : heaviest(slices_in(place, range));
}

std::vector<CpuHolder> Inspector::holders_of(Cpu cpu, TimeRange range, Tid waiter) const {
  constexpr size_t kMostHolders = 5;
  if (cpu == Cpu::none) return {};
  std::map<uint32_t, CpuHolder> by_thread;
  const auto add = [&](std::span<const Slice> slices, bool is_sampled) {
    for (const Slice& slice : slices) {
      const TimeRange part = intersection({slice.begin, slice.end}, range);
      if (part.end <= part.begin || slice.is_mixed || ThreadId{slice.who} == ThreadId::none) continue;
      const Task& task = (*whole_->threads)[ThreadId{slice.who}].task;
      if (task.tid == waiter) continue;
      CpuHolder& holder =
          by_thread.try_emplace(slice.who, CpuHolder{task, {}, part.begin, is_sampled}).first->second;
      holder.time += length_of(part) / kWholeShare * slice.shares[0] + length_of(part) % kWholeShare;
    }
  };
  add(slices_in({.cpu = cpu}, range), false);
  add(whole_->track(cpu, CpuLane::samples).slices(range), true);
  std::vector<CpuHolder> holders;
  for (const auto& [thread, holder] : by_thread) holders.push_back(holder);
  std::ranges::stable_sort(holders, std::greater{}, &CpuHolder::time);
  holders.resize(std::min(holders.size(), kMostHolders));
  return holders;
}

std::optional<EventRow> Inspector::nearest_event(Place place, Time time, TimeRange range,
                                                 bool needs_stack) const {
  const EventQuery query =
      on_row({.selection = {.range = range}, .needs_stack = needs_stack, .symbols = symbols_}, place);
  EventPage page = read_events(trace_, query, time, 1, 1, progress_);
  if (page.rows.empty()) return std::nullopt;
  return *std::ranges::min_element(page.rows, {}, [&](const EventRow& row) { return abs(row.time - time); });
}

std::optional<Wakeup> Inspector::find_wakeup(const Task& task, Slice slice) const {
  const Place row{.tid = task.tid};
  if (is_asleep(slice.state)) {
    const auto next = slice.ends_unseen ? std::nullopt : slice_at(row, slice.end, {});
    if (!next || next->state != TaskState::runnable) return std::nullopt;
    slice = *next;
  }
  // A task can be preempted any number of times after its wakeup, so look ever further back for its last
  // sleep.
  constexpr int kGrowth = 16;
  const Time first = whole_->request.range.begin;
  for (Duration back = std::chrono::milliseconds(1);;
       back = std::min(back, Duration::max() / kGrowth) * kGrowth) {
    const std::vector<Slice> slices =
        slices_in(row, {slice.begin - std::min(back, slice.begin - first), slice.begin});
    Slice woken = slice;
    Duration preempted{};
    auto earlier = slices.rbegin();
    for (; earlier != slices.rend() && !woken.begins_unseen && !is_asleep(earlier->state); ++earlier) {
      if (earlier->begin >= woken.begin) continue;
      if (earlier->is_merged) return std::nullopt;
      if (woken.state == TaskState::runnable) preempted += woken.duration();
      woken = *earlier;
    }
    const bool is_first =
        track_of(*whole_, row, slice.begin, Part::span).slices({.end = woken.begin}).empty();
    if (earlier == slices.rend() && !woken.begins_unseen && !is_first && back < slice.begin - first) continue;
    if (woken.begins_unseen || woken.state != TaskState::runnable) return std::nullopt;
    std::optional<Wakeup> wakeup = read_beginning(trace_, symbols_, task, woken).wakeup;
    if (wakeup) wakeup->preempted = preempted;
    return wakeup;
  }
}

Inspection Inspector::at(const Spot& spot) const {
  if (spot.place.disk != DiskId::none) return whole_ != nullptr ? request_at(spot) : Inspection{};
  if (spot.part == Part::call) return call_at(spot);
  return spot.part == Part::event ? event_at(spot.place, spot.time, spot.reach)
                                  : span_at(spot.place, spot.time, spot.reach);
}

Inspection Inspector::longest_in(Place place, TimeRange range) const {
  if (whole_ == nullptr) return {};
  const auto middle_of = [&](const Slice& slice) {
    const TimeRange part = intersection({slice.begin, slice.end}, range);
    return part.begin + length_of(part) / 2;
  };
  for (size_t speed = kShortestOfSpeed.size(); place.disk != DiskId::none && speed-- > 0;) {
    const auto slices = whole_->disk_tracks.track(place.disk, speed).slices(range);
    if (!slices.empty())
      return request_at(
          {place, middle_of(*std::ranges::max_element(slices, {}, &Slice::duration)), {}, Part::span, speed});
  }
  if (place.disk != DiskId::none) return {};
  if (const auto wait = place.is_thread() ? longest_wait(place, range) : std::nullopt)
    return span_at(place, middle_of(*wait));
  const auto slices = track_of(*whole_, place, range.end, Part::span).slices(range);
  if (slices.empty()) return event_at(place, range.begin + length_of(range) / 2, length_of(range) / 2);
  const auto running = [](const Slice& slice) { return slice.shares[0] > 0 ? slice.duration() : Duration{}; };
  return span_at(place, middle_of(*std::ranges::max_element(slices, {}, running)));
}

Inspection Inspector::span_at(Place place, Time time, Duration reach) const {
  Inspection found{.place = place, .time = time};
  const auto slice = slice_at(place, time, reach);
  if (!slice) {
    // At a lower level of detail, a CPU sample is drawn over the time before it.
    const Track* samples = whole_ == nullptr ? nullptr
                           : place.is_thread()
                               ? &whole_->track(whole_->threads->find(place.tid, time), ThreadLane::samples)
                               : &whole_->track(place.cpu, CpuLane::samples);
    if (const Slice* sample = samples != nullptr ? samples->at(time) : nullptr)
      reach = std::max(reach, sample->end - time);
    found.event = nearest_event(place, time, {time - reach, time + reach + kInstant}, false);
    if (found.event) found.time = found.event->time;
    return found;
  }
  const ThreadId id = place.is_thread() ? whole_->threads->find(place.tid, time) : ThreadId{slice->who};
  const Task nobody{.tid = slice->state == TaskState::idle ? Tid::idle : Tid::unknown};
  InspectedSpan& span =
      found.span.emplace(InspectedSpan{.task = id != ThreadId::none ? (*whole_->threads)[id].task : nobody,
                                       .state = slice->state,
                                       .range = {slice->begin, slice->end},
                                       .cpu = !place.is_thread()        ? place.cpu
                                              : is_asleep(slice->state) ? Cpu::none
                                                                        : Cpu{slice->who},
                                       .is_whole = !slice->begins_unseen && !slice->ends_unseen});
  if (id == ThreadId::none) return found;
  if (span.state == TaskState::running) {
    found.event =
        nearest_event({.cpu = span.cpu}, time, {slice->begin + kInstant, slice->end + kInstant}, true);
  } else {
    span.stack = read_beginning(trace_, symbols_, span.task, *slice).stack;
    if (span.stack.empty() && slice->begins_unseen)
      span.stack = noted_stack(trace_, symbols_, span.task, *slice, progress_);
  }
  // The tracks do not tell the kind of a sleep that is too short to draw.
  span.kind = slice->kind() == TimeKind::unknown && is_asleep(span.state)
                  ? kind_by_stack(span.state, span.stack)
                  : slice->kind();
  if (span.state == TaskState::runnable) span.holders = holders_of(span.cpu, span.range, span.task.tid);
  if (span.state == TaskState::blocked && !is_lock(span.kind)) found.requests = requests_during(span.range);
  found.wakeup = find_wakeup(span.task, *slice);
  return found;
}

Inspection Inspector::event_at(Place place, Time time, Duration reach) const {
  auto event = nearest_event(place, time, {time - reach, time + reach + kInstant}, false);
  if (!event) return span_at(place, time, reach);
  return {.place = place, .time = event->time, .event = std::move(event)};
}

std::optional<Inspection> Inspector::step(const Inspection& from, bool forward,
                                          const EventQuery& query) const {
  if ((from.span || from.call || from.request) && whole_ != nullptr && query.search.empty()) {
    // Inside a merged slice the next span is adjacent. After a period of unknown state it starts later.
    const TimeRange range = from.call      ? from.call->range
                            : from.request ? from.request->range
                                           : from.span->range;
    Spot next = from.request ? from.request->spot()
                             : Spot{.place = from.place, .part = from.call ? Part::call : Part::span};
    const Track& track = from.request ? whole_->disk_tracks.track(next.place.disk, next.speed)
                                      : track_of(*whole_, from.place, from.time, next.part);
    const TimeRange beyond =
        forward ? TimeRange{.begin = range.end + kInstant} : TimeRange{.end = range.begin};
    const auto rest = track.slices(beyond);
    if (rest.empty()) return std::nullopt;
    Slice nearest = forward ? rest.front() : rest.back();
    // Calls leave gaps between them, so the next one inside a merged slice must be looked for.
    if (from.call && nearest.is_merged) {
      const auto exact =
          slices_in(from.place, intersection(beyond, {nearest.begin, nearest.end + kInstant}), Part::call);
      if (!exact.empty()) nearest = forward ? exact.front() : exact.back();
    }
    next.time = forward ? std::max(nearest.begin, range.end) : std::min(nearest.end, range.begin) - kInstant;
    if (!from.span && !nearest.is_merged) next.time = nearest.begin + nearest.duration() / 2;
    return at(next);
  }
  const bool is_search = !query.search.empty();
  EventPage page = read_events(trace_, is_search ? query : on_row(query, from.place),
                               forward && from.event ? from.time + kInstant : from.time, forward ? 0 : 1,
                               forward ? 1 : 0, progress_);
  if (page.rows.empty()) return std::nullopt;
  Inspection next = inspection_of(std::move(page.rows.front()));
  if (!is_search && from.place.is_thread()) next.place = from.place;
  return next;
}

}  // namespace kreel::analyzer::timeline
