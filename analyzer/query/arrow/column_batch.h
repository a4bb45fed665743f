// Rows by column, in the memory layout of Apache Arrow.
#pragma once

#include <string>
#include <vector>

#include "analyzer/results/cell.h"

namespace kreel::analyzer {

struct BatchField {
  std::string name;
  CellKind kind = CellKind::text;  // never null
};

class BatchColumn {
 public:
  static constexpr size_t kRows = 65'536;

  explicit BatchColumn(CellKind kind) : kind_(kind) {}

  // Rows must come in order. Those that are not set are null. The cell must be of a kind that the column
  // holds.
  void set(size_t row, const Cell& cell) {
    if (valid_.empty()) [[unlikely]]
      allocate();
    valid_[row / 8] |= static_cast<uint8_t>(1U << row % 8);
    ++count_;
    if (has_bytes(kind_)) return set_bytes(row, cell.bytes);
    values_.resize(row);
    values_.push_back(cell.bits);
  }
  void finish(size_t rows);

  // These are for a finished column.
  Cell get(size_t row) const;
  size_t values() const { return count_; }
  // The bitmap of valid rows, and then the values, or else the offsets and the bytes.
  std::vector<const void*> buffers() const;

 private:
  void allocate();
  void set_bytes(size_t row, std::string_view bytes);

  CellKind kind_;
  size_t count_ = 0;
  std::vector<uint8_t> valid_;  // empty while every row is null
  std::vector<uint64_t> values_;
  std::vector<int32_t> offsets_;
  std::string bytes_;
};

struct ColumnBatch {
  size_t rows = 0;
  std::vector<BatchColumn> columns;
};

}  // namespace kreel::analyzer
