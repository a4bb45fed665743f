// How a trace's events are spread over its time, in a fixed number of bins.
#pragma once

#include <algorithm>
#include <vector>

#include "format/base/time.h"

namespace kreel::analyzer::timeline {

class Density {
 public:
  explicit Density(TimeRange range);

  void add(Time time) { ++counts_[static_cast<size_t>(position(time)) + 1]; }
  // Events of which no more is known than that they lie in [first, last].
  void add(Time first, Time last, uint64_t count);
  // After the last add, and before any question.
  void finish();

  // Estimates: within a bin, events are taken as evenly spread.
  double total() const { return counts_.back(); }
  double before(Time time) const;
  double within(TimeRange range) const { return before(range.end) - before(range.begin); }
  Time time_after(double events) const;

 private:
  static constexpr size_t kBins = 4096;

  double position(Time time) const {
    return std::clamp(static_cast<double>((time - range_.begin).count()) * bins_per_ns_, 0.0, kBins - 1e-9);
  }

  TimeRange range_;
  double bins_per_ns_;
  std::vector<double> counts_;  // once finished, of all before each bin
};

}  // namespace kreel::analyzer::timeline
