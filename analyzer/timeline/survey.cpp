#include "analyzer/timeline/survey.h"

#include <tuple>

#include "analyzer/analyses/diagnose/diagnoser.h"
#include "analyzer/models/heap/leak_tracker.h"
#include "analyzer/models/system_counters/counter_reader.h"
#include "analyzer/timeline/outline.h"
#include "analyzer/timeline/viewport.h"
#include "format/base/printable.h"

namespace kreel::analyzer::timeline {
namespace {

constexpr size_t kMostMarks = 50'000;
constexpr size_t kMostCurves = 8192;
constexpr size_t kLongestMark = 200;

void add_reading(std::vector<std::optional<Curve>>& curves, const CounterReading& reading, Duration extent) {
  const CounterInfo& counter = reading.counter;
  curves.resize(std::max(curves.size(), counter.index + 1));
  std::optional<Curve>& curve = curves[counter.index];
  if (!curve)
    curve.emplace(printable(counter.group), printable(counter.name), counter.unit, counter.is_cumulative,
                  extent);
  if (!counter.is_cumulative) {
    curve->add(reading.point.time, static_cast<double>(reading.point.value));
  } else if (const auto rate = reading.rate()) {
    curve->add(reading.previous->time, *rate);
  }
}

std::vector<Curve> sorted_curves(const std::vector<std::optional<Curve>>& curves) {
  std::vector<Curve> sorted;
  for (const std::optional<Curve>& curve : curves) {
    if (curve && !curve->points().empty()) sorted.push_back(*curve);
  }
  std::ranges::sort(sorted, {}, [](const Curve& curve) { return std::tie(curve.group(), curve.name()); });
  return sorted;
}

// Says when a draft is due. Making drafts may take a twentieth of the time.
class DraftPacer {
 public:
  explicit DraftPacer(Duration first) : next_(began_ + first) {}

  void run_if_due(const std::function<void()>& make_draft) {
    const Clock::time_point before = Clock::now();
    if (before < next_) return;
    make_draft();
    next_ = Clock::now() + std::max(20 * (Clock::now() - before), (before - began_) / 2);
  }

 private:
  using Clock = std::chrono::steady_clock;
  const Clock::time_point began_ = Clock::now();
  Clock::time_point next_;
};

}  // namespace

Survey::Survey(TimeRange range) : density(range), damage(length(range)) {}

Survey::Survey(const TraceReader& trace, const Progress& progress, const SymbolOptions& symbols,
               SurveyLimits limits, const OnDraft& on_draft)
    : Survey(whole_range(trace)) {
  recorder = trace.info().recorder_pid;
  const TimeRange range = whole_range(trace);
  Replay replay(trace, {}, symbols);
  TileBuilder builder(
      replay,
      {.range = range, .most_cpu_slices = limits.cpu_slices, .most_thread_slices = limits.thread_slices},
      nullptr);
  LeakTracker* tracker = nullptr;
  if (std::ranges::any_of(find_memory_events(trace.info(), {}, {}).allocs, &AllocEvent::is_wanted))
    tracker = &replay.model<LeakTracker>(LeakOptions{});
  Curve bytes("", "outstanding", CounterUnit::bytes, false, length(range));
  const auto count = [&](const Event& event) {
    density.add(event.time);
    if (tracker != nullptr) bytes.add(event.time, static_cast<double>(tracker->outstanding_bytes()));
  };
  for (const EventType& type : trace.info().types) {
    if (type.is_sample()) replay.on(type, {}, count, Edges::include);
  }
  replay.on(Note::mark, [&](const Event& event) {
    if (marks.size() == kMostMarks) return;
    marks.push_back(
        {event.time, printable(event.record.text(event.type->fields[0]).substr(0, kLongestMark))});
  });
  replay.on_gap([&](const Gap& gap) {
    if (gap.reason == GapReason::damaged) damage.add(gap);
  });
  std::vector<std::optional<Curve>> curves;
  bool has_left_out_curves = false;
  replay.model<CounterReader>().on_reading([&](const CounterReading& reading) {
    const bool is_too_late = reading.counter.index >= kMostCurves && !reading.counter.cgroup().empty();
    has_left_out_curves |= is_too_late;
    if (!is_too_late) add_reading(curves, reading, length(range));
  });
  Diagnoser diagnoser(replay);
  const auto make_draft = [&] {
    const auto draft = std::make_shared<Survey>(range);
    draft->reached = replay.observed_end();
    draft->tile = std::make_shared<const TrackTile>(builder.draft());
    draft->recorder = recorder;
    draft->counters = sorted_curves(curves);
    draft->marks = marks;
    on_draft(draft);
  };
  bool goes_on = true;
  replay.on_progress([&, pacer = DraftPacer(limits.first_draft)](Time time) mutable {
    if (on_draft) pacer.run_if_due(make_draft);
    return goes_on = !progress || progress(time);
  });
  replay.run();

  tile = std::make_shared<const TrackTile>(builder.finish());
  if (tracker != nullptr) leaks = tracker->summarize();
  if (bytes.peak() > 0) outstanding = std::move(bytes);
  density.finish();
  damage.finish();
  counters = sorted_curves(curves);
  warnings = replay.warnings();
  if (tile->threads->size() == ThreadTable::kMostThreads)
    warnings.push_back({WarningCode::left_out,
                        "the trace has too many threads for the timeline; later ones have no row or name"});
  if (has_left_out_curves)
    warnings.push_back(
        {WarningCode::left_out, "too many cgroups to draw their counters; 'kreel counters' has them all"});
  if (marks.size() == kMostMarks)
    warnings.push_back({WarningCode::left_out, "too many marks to draw; the event table has them all"});
  if (goes_on) diagnosis = diagnoser.diagnosis();
  diagnosis_warnings = replay.warnings();
}

}  // namespace kreel::analyzer::timeline
