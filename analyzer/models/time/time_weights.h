#pragma once

#include <vector>

#include "analyzer/results/time_ranges.h"

namespace kreel::analyzer {

// Says how much each moment counts, from 0 to 1. A window counts in full. The waits of a task count where
// they are, so that weighing another task's time with them tells what that one did meanwhile.
class TimeWeights {
 public:
  struct Piece {
    TimeRange range;
    double weight = 1;
  };

  explicit TimeWeights(TimeRange window) : TimeWeights(std::vector<Piece>{{window}}) {}
  // The pieces may overlap, and come in any order.
  explicit TimeWeights(const std::vector<Piece>& pieces);

  // In nanoseconds.
  double over(TimeRange range) const {
    return range.end > range.begin ? until(range.end) - until(range.begin) : 0;
  }
  TimeRange extent() const;

  // The stretches in which the weight is at least `least` on average. A pause of `longest_pause` ends one.
  std::vector<TimeRange> dense_stretches(double least, Duration longest_pause) const;

 private:
  double until(Time time) const;

  std::vector<Piece> pieces_;   // in order, and apart
  std::vector<double> before_;  // the sum before each
};

}  // namespace kreel::analyzer
