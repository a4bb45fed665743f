// A Distribution whose values may be negative.
#pragma once

#include "analyzer/results/distribution.h"
#include "analyzer/results/wide_integer.h"

namespace kreel::analyzer {

class SignedDistribution {
 public:
  SignedDistribution() = default;
  explicit SignedDistribution(const Distribution& values) : above_(values), sum_(values.sum()) {}

  // The value's magnitude must fit in 64 bits.
  void add(WideInteger value) {
    sum_ += value;
    (value < 0 ? below_ : above_).add(static_cast<uint64_t>(value < 0 ? -value : value));
  }
  void merge(const SignedDistribution& other) {
    below_.merge(other.below_);
    above_.merge(other.above_);
    sum_ += other.sum_;
  }

  uint64_t count() const { return below_.count() + above_.count(); }
  WideInteger sum() const { return sum_; }
  // Covers only the values from 0 up.
  Histogram histogram(bool of_durations) const { return above_.histogram(of_durations); }
  // The negative values, as a table because a Histogram's bounds are unsigned.
  Table negative_buckets(bool of_durations) const;

  // Appends the cells of statistics_columns(). There must be at least one value.
  void append_statistics(std::vector<Value>& row, bool of_durations) const;

 private:
  double deviation() const;
  WideInteger quantile(uint64_t thousandths) const;

  Distribution below_;  // magnitudes
  Distribution above_;
  WideInteger sum_ = 0;
};

// A number of nanoseconds as a duration, or a plain number.
Value to_value(WideInteger number, bool is_duration);

}  // namespace kreel::analyzer
