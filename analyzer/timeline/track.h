// What one line of a timeline shows, at a chosen resolution. Whatever is shorter than the resolution is
// folded with its neighbours into one slice that remembers that it was there; whatever is longer stays exact.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "analyzer/models/scheduler/task_state.h"
#include "format/base/time.h"

namespace kreel::analyzer::timeline {

// The states whose share of the time is kept through folding, in the order of Slice::shares.
inline constexpr std::array kSharedStates{TaskState::running, TaskState::runnable, TaskState::blocked};
inline constexpr uint8_t kWholeShare = 255;

// An event is a running slice of no length.
struct Slice {
  Time begin{};
  Time end{};
  uint32_t who =
      0;  // a thread, a CPU or an event type, as the track has it; if folded, the one that ran most
  std::array<uint8_t, kSharedStates.size()> shares{};  // never rounded down to 0
  TaskState state : 4 = TaskState::unknown;            // meaningless if folded
  bool is_folded : 1 = false;
  bool is_mixed : 1 = false;  // others ran besides `who`
  bool begins_unseen : 1 = false;
  bool ends_unseen : 1 = false;

  static Slice exact(Time begin, Time end, TaskState state, uint32_t who);
  Duration duration() const { return end - begin; }
};

// Slices in time order, without overlap, with coarser copies so that any view takes a few for each pixel.
class Track {
 public:
  Track() = default;
  Track(std::vector<Slice> slices, Duration resolution);

  bool empty() const { return slices_.empty(); }
  // Those that touch `range`, from the coarsest copy in which nothing folded is longer than `tolerance`.
  std::span<const Slice> slices(TimeRange range = {}, Duration tolerance = {}) const;
  // The slice at `time`, or else the nearest within `reach`. Null if there is none.
  const Slice* at(Time time, Duration reach = {}) const;
  size_t memory() const;

 private:
  struct Level {
    Duration resolution;
    std::vector<Slice> slices;
  };

  std::vector<Slice> slices_;
  std::vector<Level> levels_;  // ever coarser
};

// Tracks of one resolution, by number.
class TrackSet {
 public:
  TrackSet() = default;
  TrackSet(std::vector<Track> tracks, Duration resolution)
      : tracks_(std::move(tracks)), resolution_(resolution) {}

  // Empty for a number past the last.
  const Track& operator[](size_t number) const { return number < tracks_.size() ? tracks_[number] : none_; }
  size_t size() const { return tracks_.size(); }
  // Every folded slice is shorter than this.
  Duration resolution() const { return resolution_; }
  size_t memory() const;

 private:
  std::vector<Track> tracks_;
  Duration resolution_{};
  Track none_;
};

// Folds one track's slices as they come.
class Folder {
 public:
  // What overlaps the slice before is cut off. Returns whether there is one slice more.
  bool add(Slice slice, Duration resolution);
  // Folds again what it holds, and returns how many slices are left.
  size_t refold(Duration resolution);
  std::vector<Slice> finish();

 private:
  void open(const Slice& slice);
  void join(const Slice& slice);
  Slice close() const;

  Slice open_;
  std::array<float, kSharedStates.size()> times_{};  // of the open slice
  float longest_run_ = 0;
  bool has_open_ = false;
  std::vector<Slice> closed_;
};

// Builds tracks in bounded memory: past `most_slices` it lowers the resolution of them all.
class TrackSetBuilder {
 public:
  // `extent` is about the time that the tracks will cover.
  TrackSetBuilder(Duration extent, Duration resolution, size_t most_slices)
      : extent_(extent), resolution_(resolution), most_slices_(most_slices) {}

  // One track's slices come in time order.
  void add(size_t track, const Slice& slice) {
    if (track >= folders_.size()) folders_.resize(track + 1);
    if (folders_[track].add(slice, resolution_) && ++count_ > most_slices_) coarsen();
  }
  TrackSet finish();

 private:
  void coarsen();

  Duration extent_;
  Duration resolution_;
  size_t most_slices_;
  size_t count_ = 0;
  std::vector<Folder> folders_;
};

}  // namespace kreel::analyzer::timeline
