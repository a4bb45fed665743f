#include "analyzer/live/snapshots.h"

#include <fmt/core.h>

#include "format/base/units.h"
#include "format/file/read/pipe_source.h"

namespace kreel::analyzer {

Snapshots::Snapshots(const SnapshotOptions& options, const TraceReader& trace, Say say)
    : options_(options), trace_(trace), say_(std::move(say)), history_(options.memory), planner_(options) {
  if (PipeSource* pipe = trace_.pipe()) pipe->copy_to(history_);
}

void Snapshots::add(const Alert& alert) {
  reach(alert.end);
  if (!planner_.waiting()) turns_at_cause_ = history_.turns();
  planner_.add(alert);
}

void Snapshots::reach(Time time) {
  if (writer_.valid() && writer_.wait_for(Duration::zero()) == std::future_status::ready) await_writer();
  const std::optional<PlannedSnapshot>& waiting = planner_.waiting();
  if (!waiting) return;
  const bool is_history_filling = history_.turns() - turns_at_cause_ > 0.5 && time > waiting->cause.end;
  if (time < waiting->range.end && !is_history_filling) return;
  PlannedSnapshot plan = planner_.take();
  if (time < plan.range.end) {
    say_(
        "warning: a snapshot ends early, as the events after its cause fill half the memory; "
        "raise --snapshot-memory");
    plan.range.end = time;
  }
  save(plan, !trace_.is_file());
}

void Snapshots::save(const PlannedSnapshot& plan, bool is_still_recording) {
  await_writer();
  wanted_begin_ = std::max(plan.range.begin, trace_.status().begin);
  try {
    SnapshotSource source{trace_.is_file() ? trace_ : read_history(history_, plan.range.begin),
                          is_still_recording};
    writer_ = std::async(std::launch::async, save_snapshot, std::move(source), plan, options_.folder);
  } catch (const Error&) {
    std::promise<SavedSnapshot> failure;
    failure.set_exception(std::current_exception());
    writer_ = failure.get_future();
  }
}

// A failed snapshot is only a warning: the analysis continues, and the next one may succeed.
void Snapshots::await_writer() {
  if (!writer_.valid()) return;
  try {
    const SavedSnapshot saved = writer_.get();
    const Time origin = trace_.status().begin;
    say_(fmt::format("saved {} s to {} s as {} ({})", format_seconds(saved.range.begin - origin),
                     format_seconds(saved.range.end - origin), saved.path, format_size(saved.bytes)));
    if (saved.range.begin > wanted_begin_)
      say_("warning: that snapshot begins late for lack of memory; raise --snapshot-memory");
  } catch (const Error& error) {
    has_failed_ = true;
    say_(std::string("warning: a snapshot failed: ") + error.what());
  }
}

bool Snapshots::finish() {
  if (planner_.waiting()) save(planner_.take(), false);
  await_writer();
  if (planner_.unsaved() > 0) {
    say_(fmt::format("warning: no snapshot was saved of {}: {}", format_count(planner_.unsaved(), "outlier"),
                     planner_.is_used_up() ? fmt::format("--max-snapshots allows {}", options_.max_snapshots)
                                           : "a burst shares one, and --snapshot-interval is " +
                                                 format_duration(options_.interval)));
  }
  return !has_failed_;
}

}  // namespace kreel::analyzer
