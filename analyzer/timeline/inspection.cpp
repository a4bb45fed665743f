#include "analyzer/timeline/inspection.h"

#include "analyzer/models/scheduler/scheduler.h"

namespace kreel::analyzer::timeline {
namespace {

constexpr Duration kInstant{1};
// The search for a wakeup goes back through at most this many spans, as the task may have been preempted.
constexpr int kMostSpansBack = 32;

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
  replay.read_options().range = {slice.begin, slice.begin + kInstant};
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
  const EventQuery query{.selection = {.range = {.end = slice.end + kInstant}},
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

const Track& Inspector::track_of(const TrackTile& tile, Place place, Time time) const {
  return place.is_thread() ? tile.track(tile.threads->find(place.tid, time), ThreadLane::states)
                           : tile.track(place.cpu, CpuLane::tasks);
}

std::optional<Slice> Inspector::slice_at(Place place, Time time, Duration reach) const {
  const Slice* slice = whole_ != nullptr ? track_of(*whole_, place, time).at(time, reach) : nullptr;
  if (slice == nullptr) return std::nullopt;
  if (!slice->is_merged) return *slice;
  time = std::clamp(time, slice->begin, slice->end);
  TileRequest request{.range = {time - reach, time + reach + kInstant}, .threads = std::vector<ThreadId>{}};
  if (place.is_thread()) request.threads->push_back(whole_->threads->find(place.tid, time));
  const TrackTile tile = read_tile(trace_, request, whole_, progress_);
  slice = track_of(tile, place, time).at(time, reach);
  return slice != nullptr && !slice->is_merged ? std::optional(*slice) : std::nullopt;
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
  for (int i = 0; i < kMostSpansBack && !slice.begins_unseen && !is_asleep(slice.state); ++i) {
    if (slice.state == TaskState::runnable) {
      const Beginning beginning = read_beginning(trace_, symbols_, task, slice);
      if (beginning.wakeup) return beginning.wakeup;
    }
    const auto previous = slice_at(row, slice.begin - kInstant, {});
    if (!previous) break;
    slice = *previous;
  }
  return std::nullopt;
}

Inspection Inspector::span_at(Place place, Time time, Duration reach) const {
  Inspection found{.place = place, .time = time};
  const auto slice = slice_at(place, time, reach);
  if (!slice) {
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
                                       .cpu = place.is_thread() ? Cpu{slice->who} : place.cpu,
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
  if (from.span && whole_ != nullptr && query.search.empty()) {
    // Inside a merged slice the next span is adjacent. After a period of unknown state it starts later.
    const TimeRange range = from.span->range;
    const Track& track = track_of(*whole_, from.place, from.time);
    const auto rest =
        track.slices(forward ? TimeRange{.begin = range.end + kInstant} : TimeRange{.end = range.begin});
    if (rest.empty()) return std::nullopt;
    const Time time =
        forward ? std::max(rest.front().begin, range.end) : std::min(rest.back().end, range.begin) - kInstant;
    return span_at(from.place, time);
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
