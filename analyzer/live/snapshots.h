#pragma once

#include <future>

#include "analyzer/live/history_reader.h"
#include "analyzer/live/snapshot_file.h"

namespace kreel::analyzer {

// Saves the time around alerts, from a file or from the recent part of a pipe that it keeps in memory.
// Another thread writes the snapshots, one at a time, so that the replay does not fall behind.
class Snapshots {
 public:
  using Say = std::function<void(const std::string&)>;

  // `say` gets a line for each saved snapshot and each warning, on the caller's thread.
  Snapshots(const SnapshotOptions& options, const TraceReader& trace, Say say);

  void add(const Alert& alert);
  // Call when everything before `time` has been replayed.
  void reach(Time time);
  // Call when the replay is over. Returns false if any snapshot failed.
  bool finish();

 private:
  void save(const PlannedSnapshot& plan, bool is_still_recording);
  void await_writer();

  const SnapshotOptions& options_;
  const TraceReader& trace_;
  Say say_;
  SegmentHistory history_;
  SnapshotPlanner planner_;
  double turns_at_cause_ = 0;
  Time wanted_begin_{};  // of the snapshot being written
  bool has_failed_ = false;
  std::future<SavedSnapshot> writer_;
};

}  // namespace kreel::analyzer
