#pragma once

#include "analyzer/analyses/diff/figures.h"
#include "analyzer/replay/replay.h"

namespace kreel::analyzer {

// Divides the selected time into slices, and knows for how long each type of event was recorded in each.
class Slicer {
 public:
  // The trace must be a file.
  explicit Slicer(Replay& replay);
  Slicer(const Slicer&) = delete;
  Slicer& operator=(const Slicer&) = delete;

  TimeRange range() const { return range_; }
  size_t slice_of(Time time) const;
  // Adds to each slice its share of an amount that is spread evenly over the range.
  void spread(TimeRange range, double amount, BySlice& slices) const;
  // Whether events of this type count at this time, which is being delivered. In a gap, none do.
  bool counts(const EventType& type, Time time) const {
    return range_.contains(time) && time > missing_[raw(type.id)].until;
  }

  // The rest is for after the replay. The seconds in each slice in which the recorder ran.
  BySlice seconds() const { return seconds_without(stopped_); }
  // The same for one type. Nothing if the recorder chose to record it for less than half of the time, because
  // such times are not typical.
  std::optional<BySlice> seconds(const EventType& type) const;

 private:
  struct Missing {
    Time until = Time::min();
    BySlice seconds{};
    double by_choice = 0;
  };

  void add(const Gap& gap, Missing& missing) const;
  BySlice seconds_without(const Missing& missing) const;
  Time start_of(size_t slice) const;

  const Replay& replay_;
  TimeRange range_;
  Duration length_;               // of a slice
  std::vector<Missing> missing_;  // by TypeId
  Missing stopped_;
};

}  // namespace kreel::analyzer
