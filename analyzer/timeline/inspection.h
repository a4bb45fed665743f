// Looks up the details of one place on the timeline: the span, call, request or event there, with its stack
// and its causes.
#pragma once

#include "analyzer/models/scheduler/task_span.h"
#include "analyzer/timeline/event_page.h"

namespace kreel::analyzer::timeline {

// A CPU's row, a thread's or a disk's.
struct Place {
  Cpu cpu = Cpu::none;
  Tid tid = Tid::unknown;
  DiskId disk = DiskId::none;

  bool is_thread() const { return tid != Tid::unknown; }
};

// What to look for first on a CPU's or a thread's row.
enum class Part : uint8_t { span, call, event };

struct Spot {
  Place place;
  Time time{};
  Duration reach{};  // how far from that time the thing may be
  Part part = Part::span;
  size_t speed = 0;  // on a disk's row
};

struct Wakeup {
  Time time{};
  WakeSource source = WakeSource::unknown;
  Cpu cpu = Cpu::none;
  Task waker;  // the task that was on `cpu`; it is the cause only if `source` is `task`
  CallStack stack;
  Task woken;
  Time ran{};  // when the woken task got a CPU, or when the trace lost track of it
  Cpu ran_on = Cpu::none;
  Duration preempted{};  // how long it has waited for a CPU again since then
};

// A task that had the CPU while another waited for it.
struct CpuHolder {
  Task task;
  Duration time{};
  Time example{};  // a moment at which it ran
  bool is_sampled = false;
};

struct InspectedSpan {
  Task task;
  TaskState state = TaskState::unknown;
  TimeRange range;
  Cpu cpu = Cpu::none;
  bool is_whole = true;               // false if an end was not seen, so the span may be longer than `range`
  CallStack stack;                    // where the task left its CPU; empty while it runs
  TimeKind kind = TimeKind::unknown;  // of a sleep
  std::vector<CpuHolder> holders;     // for a wait for a CPU; the first had it longest
};

struct InspectedCall {
  Task task;
  std::string name;
  TimeRange range;
  bool has_returned = true;
  std::vector<std::pair<std::string, std::string>> fields;  // the arguments and the result
  CallStack stack;
  std::optional<Slice> longest_wait;
};

struct InspectedRequest {
  DiskId disk = DiskId::none;
  std::string disk_name, operation;
  uint64_t sector = 0;
  TimeRange range;
  Task task;          // that queued it
  int64_t error = 0;  // a positive errno
  CallStack stack;

  Spot spot() const { return {{.disk = disk}, range.end, {}, Part::span, speed_of(range.end - range.begin)}; }
};

struct Inspection {
  Place place;
  Time time{};
  std::optional<InspectedSpan> span;
  // For a sleep, the wakeup that ended it. For any other span, the last wakeup before it.
  std::optional<Wakeup> wakeup;
  // The event that was asked for or, if the task was running, the nearest event that has a stack.
  std::optional<EventRow> event;
  std::optional<InspectedCall> call;
  std::optional<InspectedRequest> request;
  // For a call or a block: the longest disk requests that began and ended within it.
  std::vector<InspectedRequest> requests;

  bool has_found() const { return span || event || call || request; }
};

class Inspector {
 public:
  // `whole` is the tile of the whole trace, from the Survey. If it is null, only events can be found.
  Inspector(const TraceReader& trace, const TrackTile* whole, Progress progress = {},
            SymbolOptions symbols = {})
      : trace_(trace), whole_(whole), progress_(std::move(progress)), symbols_(std::move(symbols)) {}

  Inspection at(const Spot& spot) const;
  // On a thread's row the longest wait in the range, on a disk's the slowest request, and on a CPU's the
  // longest run.
  Inspection longest_in(Place place, TimeRange range) const;
  // The span at a time; where there is none, the event within `reach`.
  Inspection span_at(Place place, Time time, Duration reach = {}) const;
  // The event within `reach`; where there is none, the span.
  Inspection event_at(Place place, Time time, Duration reach) const;
  // The next or previous span, call or request on the same row, or event that matches `query`. Nothing if
  // there is none.
  std::optional<Inspection> step(const Inspection& from, bool forward, const EventQuery& query) const;

 private:
  // Nothing for a request that is not wanted. The higher, the better.
  using RequestScore = std::function<std::optional<Duration>(const DiskSpan&)>;
  static constexpr Duration kInstant{1};

  Inspection call_at(const Spot& spot) const;
  Inspection request_at(const Spot& spot) const;
  std::vector<InspectedRequest> best_requests(TimeRange range, size_t most, const RequestScore& score) const;
  std::vector<InspectedRequest> requests_during(TimeRange range) const;
  std::optional<Slice> slice_at(Place place, Time time, Duration reach, Part part = Part::span) const;
  std::vector<Slice> slices_in(Place place, TimeRange range, Part part = Part::span) const;
  std::optional<Slice> longest_wait(Place place, TimeRange range) const;
  std::vector<CpuHolder> holders_of(Cpu cpu, TimeRange range, Tid waiter) const;
  std::optional<EventRow> nearest_event(Place place, Time time, TimeRange range, bool needs_stack) const;
  std::optional<Wakeup> find_wakeup(const Task& task, Slice slice) const;
  const Track& track_of(const TrackTile& tile, Place place, Time time, Part part) const;

  const TraceReader& trace_;
  const TrackTile* whole_;
  Progress progress_;
  SymbolOptions symbols_;
};

// Wraps a single event as an Inspection on its CPU's row.
Inspection inspection_of(EventRow event);

}  // namespace kreel::analyzer::timeline
