// Rows by column, in the memory layout of Apache Arrow.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "analyzer/query/arrow/batch_memory.h"
#include "analyzer/results/cell.h"

namespace kreel::analyzer {

struct BatchField {
  std::string name;
  CellKind kind = CellKind::text;  // never null
  bool has_dictionary = false;     // its texts repeat, so each is stored once, and rows have its number
};

// Texts or byte strings, one after another.
struct BatchStrings {
  std::vector<int32_t> offsets{0};
  std::string bytes;

  size_t size() const { return offsets.size() - 1; }
  std::string_view at(size_t number) const;
  void add(std::string_view value, bool is_text);
};

class BatchColumn {
 public:
  static constexpr size_t kRows = 65'536;
  // What a column takes of its BatchMemory, at most.
  static constexpr size_t kMostBytes = kRows / 8 + kRows * sizeof(uint64_t);

  BatchColumn(const BatchField& field, std::shared_ptr<BatchMemory> memory)
      : kind_(field.kind), has_dictionary_(field.has_dictionary), memory_(std::move(memory)) {}

  // Rows must come in order. Those that are not set are null. The cell must be of a kind that the column
  // holds.
  void set(size_t row, const Cell& cell) {
    if (count_++ == 0) [[unlikely]]
      allocate();
    valid_[row / 64] |= uint64_t{1} << row % 64;
    if (has_bytes(kind_)) return set_bytes(row, cell.bytes);
    static_cast<uint64_t*>(values_)[row] = cell.bits;
  }
  void finish(size_t rows);

  // These are for a finished column.
  Cell get(size_t row) const;
  size_t values() const { return count_; }
  // The bitmap of valid rows, and then the values, or else the offsets and the bytes.
  std::vector<const void*> buffers() const;
  // Null unless it has one.
  std::shared_ptr<const BatchStrings> dictionary() const { return has_dictionary_ ? strings_ : nullptr; }

 private:
  void allocate();
  void set_bytes(size_t row, std::string_view bytes);

  CellKind kind_;
  bool has_dictionary_;
  size_t count_ = 0;
  uint64_t* valid_ = nullptr;
  void* values_ = nullptr;
  std::shared_ptr<BatchMemory> memory_;
  std::shared_ptr<BatchStrings> strings_ = std::make_shared<BatchStrings>();
  absl::flat_hash_map<std::string, int32_t> numbers_;        // in the dictionary, by the raw text
  std::array<std::pair<std::string, int32_t>, 4> recent_{};  // by length; the number plus one
};

struct ColumnBatch {
  size_t rows = 0;
  std::vector<BatchColumn> columns;
};

}  // namespace kreel::analyzer
