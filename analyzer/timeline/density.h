// A histogram of a trace's events over time, with a fixed number of bins.
#pragma once

#include <algorithm>
#include <vector>

#include "format/base/time.h"

namespace kreel::analyzer::timeline {

class Density {
 public:
  explicit Density(TimeRange range);

  void add(Time time) { ++counts_[static_cast<size_t>(position(time)) + 1]; }
  // Adds `count` events whose exact times are unknown, spread evenly over [first, last].
  void add(Time first, Time last, uint64_t count);
  // Call after the last add() and before any query.
  void finish();

  // These are estimates, which assume that events are spread evenly within each bin.
  double total() const { return counts_.back(); }
  double before(Time time) const;
  double within(TimeRange range) const { return before(range.end) - before(range.begin); }
  Time time_after(double events) const;
  template <typename Archive>
  void serialize(Archive& archive) {
    archive(counts_);
  }

 private:
  static constexpr size_t kBins = 4096;

  double position(Time time) const {
    return std::clamp(static_cast<double>((time - range_.begin).count()) * bins_per_ns_, 0.0, kBins - 1e-9);
  }

  TimeRange range_;
  double bins_per_ns_;
  std::vector<double> counts_;  // after finish(): the number of events before each bin
};

}  // namespace kreel::analyzer::timeline
