#pragma once

#include <future>

#include "analyzer/live/history_reader.h"
#include "analyzer/live/snapshot_file.h"

namespace kreel::analyzer {

// Saves the time around alerts, from a file or from what it remembers of a pipe. Another thread writes, one
// snapshot at a time, so that the replay keeps up.
class Snapshots {
 public:
  struct Listener {
    std::function<void(const std::string&)> on_saved;  // with a line that says what and where
    std::function<void(const std::string&)> on_warning;
  };

  // The listener is called on the caller's thread.
  Snapshots(const SnapshotOptions& options, const TraceReader& trace, Listener listener);

  void add(const Alert& alert);
  // Everything before `time` has been replayed.
  void reach(Time time);
  // When the replay is over. False if a snapshot has failed.
  bool finish();

 private:
  void save(const PlannedSnapshot& plan, bool goes_on);
  void await_writer();

  const SnapshotOptions& options_;
  const TraceReader& trace_;
  Listener listener_;
  SegmentHistory history_;
  SnapshotPlanner planner_;
  double turns_at_cause_ = 0;
  Time wanted_begin_{};  // of the one being written
  bool has_failed_ = false;
  std::future<SavedSnapshot> writer_;
};

}  // namespace kreel::analyzer
