#include "analyzer/results/heat_map.h"

#include <algorithm>

namespace kreel::analyzer {

void HeatMap::join_columns() {
  for (size_t column = 0; column < kColumns; ++column) {
    for (uint32_t row = 0; row < Scale::kBuckets; ++row) {
      cells_[column * Scale::kBuckets + row] =
          column < kColumns / 2 ? count(2 * column, row) + count(2 * column + 1, row) : 0;
    }
  }
  ++shift_;
}

HeatMap::Extent HeatMap::extent() const {
  Extent extent;
  for (uint32_t row = 0; row < Scale::kBuckets; ++row) {
    for (size_t column = 0; column < columns(); ++column) {
      const uint64_t here = count(column, row);
      if (here == 0) continue;
      if (extent.total == 0) extent.first_row = row;
      extent.end_row = row + 1;
      extent.most = std::max(extent.most, here);
      extent.total += here;
    }
  }
  return extent;
}

}  // namespace kreel::analyzer
