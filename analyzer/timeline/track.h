// A track is what one line of a timeline shows, at a chosen resolution. Slices shorter than the resolution
// are merged with their neighbours into one slice that summarises them. Longer slices stay exact.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "analyzer/models/scheduler/task_state.h"
#include "analyzer/models/time/time_kind.h"
#include "format/base/time.h"

namespace kreel::analyzer::timeline {

// The states whose share of the time is kept when slices are merged, in the order of Slice::shares. A sleep
// that waits for a lock counts as blocked.
inline constexpr std::array kMeasuredStates{TaskState::running, TaskState::runnable, TaskState::blocked};
inline constexpr uint8_t kWholeShare = 255;

// A period on a track. An event is stored as a running slice of zero length.
struct Slice {
  Time begin{};
  Time end{};
  // A thread, a CPU, an event type or the like, depending on the track. In a merged slice, the one that ran
  // the most.
  uint32_t who = 0;
  std::array<uint8_t, kMeasuredStates.size()> shares{};  // out of kWholeShare; never rounded down to 0
  TaskState state : 4 = TaskState::unknown;              // meaningless if merged
  bool is_merged : 1 = false;
  bool is_mixed : 1 = false;  // others ran besides `who`
  bool begins_unseen : 1 = false;
  bool ends_unseen : 1 = false;

  static Slice exact(Time begin, Time end, TaskState state, uint32_t who);
  Duration duration() const { return end - begin; }
  // On a thread's track of states: what it waited for, if it was asleep.
  TimeKind kind() const {
    return !is_merged && is_asleep(state) ? static_cast<TimeKind>(who) : TimeKind::unknown;
  }
};

// Slices in time order, without overlap. Coarser copies let any view draw only a few slices for each pixel.
class Track {
 public:
  Track() = default;
  Track(std::vector<Slice> slices, Duration resolution);

  bool empty() const { return slices_.empty(); }
  // The slices that touch `range`, from the coarsest copy in which no merged slice exceeds `tolerance`.
  std::span<const Slice> slices(TimeRange range = {}, Duration tolerance = {}) const;
  // The slice at `time`, or else the nearest within `reach`. Null if there is none.
  const Slice* at(Time time, Duration reach = {}) const;
  size_t memory() const;
  template <typename Archive>
  void serialize(Archive& archive) {
    archive(slices_, levels_);
  }

 private:
  struct Level {
    Duration resolution{};
    std::vector<Slice> slices;

    template <typename Archive>
    void serialize(Archive& archive) {
      archive(resolution, slices);
    }
  };

  std::vector<Slice> slices_;
  std::vector<Level> levels_;  // from fine to coarse
};

// Numbered tracks that have the same resolution.
class TrackSet {
 public:
  TrackSet() = default;
  TrackSet(std::vector<Track> tracks, Duration resolution)
      : tracks_(std::move(tracks)), resolution_(resolution) {}

  // Returns an empty track if `number` is out of range.
  const Track& operator[](size_t number) const { return number < tracks_.size() ? tracks_[number] : none_; }
  size_t size() const { return tracks_.size(); }
  // Every merged slice is shorter than this.
  Duration resolution() const { return resolution_; }
  size_t memory() const;
  template <typename Archive>
  void serialize(Archive& archive) {
    archive(tracks_, resolution_);
  }

 private:
  std::vector<Track> tracks_;
  Duration resolution_{};
  Track none_;
};

// Merges the short slices of one track as they are added.
class SliceDownsampler {
 public:
  // Any overlap with the previous slice is cut off. Returns whether the number of slices grew.
  bool add(Slice slice, Duration resolution);
  // Merges the slices again at a coarser resolution, and returns how many are left.
  size_t coarsen(Duration resolution);
  std::vector<Slice> so_far() const;

 private:
  void open(const Slice& slice);
  void join(const Slice& slice);
  Slice close() const;

  Slice open_;
  std::array<float, kMeasuredStates.size()> times_{};  // the open slice's time in each state
  float longest_run_ = 0;
  bool has_open_ = false;
  std::vector<Slice> closed_;
};

// Builds tracks in bounded memory. Above `most_slices` in total, it makes all tracks coarser.
class TrackSetBuilder {
 public:
  // `extent` is roughly the length of time that the tracks will cover.
  TrackSetBuilder(Duration extent, Duration resolution, size_t most_slices)
      : extent_(extent), resolution_(resolution), most_slices_(most_slices) {}

  // Each track's slices must be added in time order.
  void add(size_t track, const Slice& slice) {
    if (track >= downsamplers_.size()) downsamplers_.resize(track + 1);
    if (downsamplers_[track].add(slice, resolution_) && ++count_ > most_slices_) coarsen();
  }
  // Slices that are shorter than this will be merged, unless they stand alone.
  Duration resolution() const { return resolution_; }
  TrackSet so_far() const;
  // The same, but it frees its own memory as it goes.
  TrackSet finish();

 private:
  void coarsen();

  Duration extent_;
  Duration resolution_;
  size_t most_slices_;
  size_t count_ = 0;
  std::vector<SliceDownsampler> downsamplers_;
};

}  // namespace kreel::analyzer::timeline
