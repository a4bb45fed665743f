// Counts values by time and size. Its memory is fixed: when the columns run out, adjacent ones are merged.
#pragma once

#include <vector>

#include "analyzer/results/log_scale.h"
#include "format/base/time.h"

namespace kreel::analyzer {

class HeatMap {
 public:
  // Rows: Scale::low(row) is the least value in one.
  using Scale = LogScale<2>;
  static constexpr size_t kColumns = 256;

  explicit HeatMap(Time begin) : begin_(begin), cells_(kColumns * Scale::kBuckets) {}

  // A time before the beginning counts in the first column.
  void add(Time time, uint64_t value) {
    reach(time);
    ++cells_[column_of(time) * Scale::kBuckets + Scale::bucket_of(value)];
  }
  // Extends the map to include this time.
  void reach(Time time) {
    while (column_of(time) >= kColumns) join_columns();
    end_ = std::max(end_, time);
  }

  Time begin() const { return begin_; }
  Duration column_width() const { return Duration{int64_t{1} << shift_}; }
  size_t columns() const { return column_of(end_) + 1; }
  uint64_t count(size_t column, uint32_t row) const { return cells_[column * Scale::kBuckets + row]; }

  struct Extent {
    uint32_t first_row = 0;
    uint32_t end_row = 0;  // past the last that holds anything
    uint64_t most = 0;     // in one cell
    uint64_t total = 0;
  };
  Extent extent() const;

 private:
  size_t column_of(Time time) const { return static_cast<size_t>(elapsed(begin_, time).count() >> shift_); }
  void join_columns();

  Time begin_;
  Time end_{};
  int shift_ = 10;
  std::vector<uint64_t> cells_;
};

}  // namespace kreel::analyzer
