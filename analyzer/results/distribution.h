// Statistics of any number of values, in a few kilobytes at most.
#pragma once

#include <algorithm>
#include <vector>

#include "analyzer/results/log_scale.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

// Count, sum, minimum and maximum are exact. Quantiles are within 0.8%, and exact for a few values.
class Distribution {
 public:
  void add(uint64_t value) {
    if (count_++ == 0) first_ = static_cast<double>(value);
    sum_ += value;
    min_ = std::min(min_, value);
    max_ = std::max(max_, value);
    const double offset = static_cast<double>(value) - first_;
    squares_ += offset * offset;
    const uint32_t index = Scale::bucket_of(value) - first_bucket_;
    if (index < counts_.size() && counts_[index] != UINT32_MAX) {
      ++counts_[index];
    } else {
      add_slowly(value);
    }
  }
  void add(Duration duration) { add(static_cast<uint64_t>(duration.count())); }
  void merge(const Distribution& other);

  // All are 0 if there are no values.
  uint64_t count() const { return count_; }
  uint64_t sum() const { return static_cast<uint64_t>(std::min<Sum>(sum_, UINT64_MAX)); }
  uint64_t min() const { return count_ > 0 ? min_ : 0; }
  uint64_t max() const { return max_; }
  double mean() const;
  // The population standard deviation.
  double deviation() const;
  // The least value that this share of all values does not exceed.
  uint64_t quantile(double share) const;
  // A bucket for each power of two, from the minimum's to the maximum's.
  Histogram histogram(bool of_durations = true) const;

 private:
  using Scale = LogScale<6>;
  __extension__ using Sum = unsigned __int128;
  struct Weighted {
    uint64_t value;
    uint64_t count;
  };

  void add_slowly(uint64_t value);
  void count_in_bucket(Weighted weighted);
  void switch_to_buckets();
  // Sorted. A bucket is represented by its midpoint.
  std::vector<Weighted> weighted_values() const;

  uint64_t count_ = 0;
  uint64_t min_ = UINT64_MAX;
  uint64_t max_ = 0;
  Sum sum_ = 0;
  // Squares are taken around the first value, so that large values that differ little lose no digits.
  double first_ = 0;
  double squares_ = 0;

  uint32_t first_bucket_ = 0;
  std::vector<uint32_t> counts_;  // by bucket; empty while `few_` holds the values
  std::vector<uint64_t> few_;
  std::vector<Weighted> overflow_;  // counts moved out of buckets that overflowed
};

// Count, sum, min, mean, deviation, p50, p95, p99, p99.9 and max, for a report's table. The percentiles of
// two rows cannot be combined, so a hidden first column holds the distribution itself.
std::vector<Column> statistics_columns(bool of_durations = true);
void append_statistics(std::vector<Value>& row, const Distribution& values, bool of_durations = true);
// The same for durations, where `picked` were recorded only because they were long. Those count in the count,
// the sum and the maximum, but would distort the other figures.
void append_statistics(std::vector<Value>& row, const Distribution& values, const Distribution& picked);

}  // namespace kreel::analyzer
