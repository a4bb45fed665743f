// Files slices under their CPUs and threads. That is mostly cache misses, so it is done on a second
// thread, a batch at a time, while the replay goes on.
#pragma once

#include <future>

#include "analyzer/timeline/track_tile.h"

namespace kreel::analyzer::timeline {

class TrackWriter {
 public:
  // `whole` is as for TileBuilder.
  TrackWriter(const TileRequest& request, const TrackTile* whole);
  ~TrackWriter();

  // Each track's slices must come in time order.
  void add(Cpu cpu, CpuLane lane, const Slice& slice) { push({slice, {}, cpu, lane, {}}); }
  // With a `cpu`, a running slice of the lanes `states` and `samples` goes on that CPU's track too.
  void add(const Task& task, ThreadLane lane, const Slice& slice, Cpu cpu = Cpu::none) {
    push({slice, task, cpu, {}, lane});
  }
  void note_unseen_runs() { has_unseen_runs_ = true; }
  // Whether a thread's slice this long may be drawn by itself, and is not taken from the whole trace's
  // tracks.
  bool keeps_exact(Duration duration) const {
    return duration >= resolution_ && (whole_ == nullptr || duration < whole_->thread_tracks.resolution());
  }

  // Both set the tile's threads, and its tracks of CPUs and threads.
  void copy_into(TrackTile& tile);
  void finish_into(TrackTile& tile);

 private:
  class Tracks;
  struct Entry {
    Slice slice;
    Task task;
    Cpu cpu;
    CpuLane cpu_lane;
    std::optional<ThreadLane> thread_lane;
  };
  static constexpr size_t kBatch = 1 << 15;

  void push(const Entry& entry) {
    filling_.push_back(entry);
    if (filling_.size() == kBatch) hand_over();
  }
  void hand_over();
  void catch_up();
  void file(const Entry& entry);
  bool is_wanted(ThreadId id) const {
    return wants_all_ ? id != ThreadId::none : raw(id) < wanted_.size() && wanted_[raw(id)];
  }

  const TrackTile* const whole_;
  const bool wants_all_;
  std::vector<bool> wanted_;
  bool has_unseen_runs_ = false;
  Duration resolution_;  // of the threads' tracks, as of the last batch
  std::vector<Entry> filling_;
  // These belong to the second thread while `filing_` is valid.
  const std::shared_ptr<ThreadTable> own_threads_;
  const std::unique_ptr<Tracks> cpus_, threads_;
  std::vector<Entry> batch_;
  std::future<void> filing_;
};

}  // namespace kreel::analyzer::timeline
