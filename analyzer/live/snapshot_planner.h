#pragma once

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/live/snapshot_options.h"

namespace kreel::analyzer {

struct PlannedSnapshot {
  Alert cause;  // the longest in it
  TimeRange range;
  Time latest_end;  // that further alerts can give the range
};

// Decides which alerts get a snapshot. Alerts less than the interval apart are a burst, and share one. As a
// steady trickle must not hide a spike, one that is twice as long as any saved of its burst gets its own.
class SnapshotPlanner {
 public:
  explicit SnapshotPlanner(const SnapshotOptions& options) : options_(options) {}

  void add(const Alert& alert);
  // The one whose aftermath is being waited for.
  const std::optional<PlannedSnapshot>& waiting() const { return waiting_; }
  // Ends the wait.
  PlannedSnapshot take();

  // Alerts that are in no snapshot.
  uint64_t unsaved() const { return unsaved_; }
  bool is_used_up() const { return taken_ >= options_.max_snapshots; }

 private:
  bool deserves_snapshot(const Alert& alert) const;
  void join(const Alert& alert);

  const SnapshotOptions& options_;
  std::optional<PlannedSnapshot> waiting_;
  std::optional<Alert> last_cause_;
  Time last_alert_{};
  uint64_t taken_ = 0;
  uint64_t unsaved_ = 0;
};

}  // namespace kreel::analyzer
