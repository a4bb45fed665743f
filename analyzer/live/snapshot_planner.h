#pragma once

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/live/snapshot_options.h"

namespace kreel::analyzer {

struct PlannedSnapshot {
  Alert cause;  // the longest alert in the range
  TimeRange range;
  Time latest_end;  // the limit up to which further alerts can extend the range
};

// Decides which alerts get a snapshot. Alerts less than --snapshot-interval apart form a burst and share one.
// So that a long burst cannot hide a spike, an alert over twice as long as the last cause gets its own.
class SnapshotPlanner {
 public:
  explicit SnapshotPlanner(const SnapshotOptions& options) : options_(options) {}

  void add(const Alert& alert);
  // The planned snapshot, if any, whose --after time has not passed yet.
  const std::optional<PlannedSnapshot>& waiting() const { return waiting_; }
  // Removes and returns the waiting snapshot.
  PlannedSnapshot take();

  // The number of alerts that are in no snapshot.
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
