#include "analyzer/live/snapshot_file.h"

#include <absl/time/time.h>
#include <unistd.h>

#include <algorithm>

#include "analyzer/files/cut/cut.h"
#include "analyzer/files/rewrite/trace_copy.h"
#include "analyzer/replay/history.h"

namespace kreel::analyzer {
namespace {

// Runs after the cut. Adds a mark for the cause, and does not let a running recording count as unfinished.
class MarkCause final : public Rewrite {
 public:
  MarkCause(const Alert& cause, const SnapshotSource& source) : cause_(cause), source_(source) {}

  void start(CopyPlan& plan) override {
    if (source_.is_still_recording && !source_.trace.info().settings.has(history::kWasUnfinished))
      plan.info.settings.erase(history::kWasUnfinished);
    type_.id = find_or_add_type(plan.info, type_);
  }

  void on_time(Time watermark) override {
    if (has_begun_ && watermark >= cause_.end && !std::exchange(is_marked_, true)) {
      const std::string text = "snapshot: " + cause_.summary;
      const std::string_view view = text;
      const uint64_t position = 0;
      const Task nobody{.comm = Comm("kreel")};
      Rewrite::on_event(note_event(cause_.end, type_, nobody, {&position, &view}));
    }
    has_begun_ = true;
    Rewrite::on_time(watermark);
  }

 private:
  const Alert& cause_;
  const SnapshotSource& source_;
  EventType type_ = make_note_type(Note::mark);
  bool has_begun_ = false;
  bool is_marked_ = false;
};

// Names use UTC, so that they sort by time even across a daylight saving change.
std::string unused_path(const std::string& folder, const WallClock& clock, Time time) {
  const std::string start = (folder == "."           ? ""
                             : folder.ends_with('/') ? folder
                                                     : folder + "/") +
                            "snapshot-";
  for (absl::Time date = absl::FromUnixNanos(clock.unix_ns) + absl::FromChrono(time - clock.time);;
       date += absl::Milliseconds(1)) {
    std::string path = start + absl::FormatTime("%Y%m%dT%H%M%E3SZ.kreel", date, absl::UTCTimeZone());
    if (::access(path.c_str(), F_OK) != 0) return path;
  }
}

}  // namespace

SavedSnapshot save_snapshot(const SnapshotSource& source, const PlannedSnapshot& plan,
                            const std::string& folder) {
  const TraceReader& trace = source.trace;
  const TraceStatus& status = trace.status();
  if (plan.cause.end < status.begin) throw Error("its cause is no longer in memory; raise --snapshot-memory");
  Cut cut(trace, {.selection = {.range = plan.range}});
  MarkCause mark_cause(plan.cause, source);
  const std::string path = unused_path(folder, trace.info().wall_clock, plan.cause.end);
  const CopyResult result = save_trace(trace, trace.name(), path, std::array<Rewrite*, 2>{&cut, &mark_cause});
  return {
      path, {std::max(plan.range.begin, status.begin), std::min(plan.range.end, status.end)}, result.bytes};
}

}  // namespace kreel::analyzer
