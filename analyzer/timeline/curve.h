// A value over time, such as a counter, reduced to a bounded number of points. Peaks and dips are kept.
#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "analyzer/models/system_counters/counter_reader.h"
#include "format/base/time.h"

namespace kreel::analyzer::timeline {

class Curve {
 public:
  // The values from `time` up to the next point.
  struct Point {
    Time time{};
    double low = 0;
    double high = 0;
    double last = 0;
  };

  Curve() = default;
  // `extent` is the length of time that the curve will cover.
  Curve(std::string group, std::string name, CounterUnit unit, bool is_rate, Duration extent);

  // Values must be added in time order.
  void add(Time time, double value);

  const std::string& group() const { return group_; }
  const std::string& name() const { return name_; }
  // The points that cover any part of `range`.
  std::span<const Point> points(TimeRange range = {}) const;
  bool is_rate() const { return is_rate_; }
  double peak() const { return peak_; }
  double lowest() const { return std::min(lowest_, peak_); }
  // "4.00 KiB/s". A rate of time is a percentage.
  std::string format(double value) const;
  template <typename Archive>
  void serialize(Archive& archive) {
    archive(group_, name_, unit_, is_rate_, resolution_, peak_, lowest_, points_);
  }

 private:
  std::string group_, name_;
  CounterUnit unit_{};
  bool is_rate_ = false;
  Duration resolution_{};
  double peak_ = 0;
  double lowest_ = std::numeric_limits<double>::infinity();
  std::vector<Point> points_;
};

}  // namespace kreel::analyzer::timeline
