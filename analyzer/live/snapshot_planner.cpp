#include "analyzer/live/snapshot_planner.h"

#include <algorithm>
#include <utility>

namespace kreel::analyzer {
namespace {

// A burst of alerts can delay its snapshot by at most this long.
constexpr Duration kLongestBurst = std::chrono::seconds(30);

Duration length_of(const Alert& alert) { return elapsed(alert.start, alert.end); }

Time later(Time time, Duration by) { return time + std::min(by, elapsed(time, kEndOfTime)); }
Time earlier(Time time, Duration by) { return time - std::min(by, elapsed(Time{}, time)); }

}  // namespace

void SnapshotPlanner::add(const Alert& alert) {
  if (!waiting_ && deserves_snapshot(alert))
    waiting_ = {alert, {alert.start, alert.end}, later(later(alert.end, options_.after), kLongestBurst)};
  if (waiting_) {
    join(alert);
  } else if (alert.kind != Alert::Kind::update) {
    ++unsaved_;
  }
  last_alert_ = std::max(last_alert_, alert.end);
}

bool SnapshotPlanner::deserves_snapshot(const Alert& alert) const {
  if (alert.kind == Alert::Kind::update || is_used_up()) return false;
  if (!last_cause_ || elapsed(last_alert_, alert.end) >= options_.interval) return true;
  return length_of(alert) > 2 * length_of(*last_cause_) &&
         elapsed(last_cause_->end, alert.end) >= options_.interval;
}

void SnapshotPlanner::join(const Alert& alert) {
  TimeRange& range = waiting_->range;
  range.begin = std::min(range.begin, earlier(alert.start, options_.before));
  range.end =
      std::max(range.end, std::min(later(alert.end, options_.after), waiting_->latest_end) + Duration{1});
  if (length_of(alert) > length_of(waiting_->cause) && range.contains(alert.end)) waiting_->cause = alert;
}

PlannedSnapshot SnapshotPlanner::take() {
  ++taken_;
  last_cause_ = waiting_->cause;
  return *std::exchange(waiting_, std::nullopt);
}

}  // namespace kreel::analyzer
