// A table's rows one at a time, as SQLite pulls them. Private to this folder.
#pragma once

#include "analyzer/query/rows/batch_producer.h"
#include "analyzer/query/rows/row_table.h"
#include "analyzer/query/sql/query_state.h"

namespace kreel::analyzer::sql {

class RowScan {
 public:
  // `columns` are the indexes of the wanted columns. `query`, `table` and `columns` must outlive the scan.
  RowScan(QueryState& query, const RowTable& table, std::span<const size_t> columns, RowLimits limits);
  // Adds what it read and its warnings to the query's outcome.
  ~RowScan();

  // Moves to the next row, or the first. Returns false at the end. Rethrows the replay's exception.
  bool next();
  // `position` is an index into `columns`.
  Cell cell(size_t position) const;
  uint64_t key() const { return current_.keys[row_]; }

 private:
  struct Batch {
    struct Stored {
      CellKind kind;
      uint32_t size;
      uint64_t bits;  // or where its bytes are in `text`
    };
    std::vector<Stored> cells;
    std::vector<uint64_t> keys;
    std::string text;
  };

  void produce(const RowTable& table, const RowRequest& request);
  void store(const Row& row);
  void hand_over();

  QueryState& query_;
  std::span<const size_t> columns_;

  Batch current_;
  size_t row_ = 0;

  // Only the replay thread uses these, until it has ended.
  Batch filling_;
  size_t batch_rows_ = 1;
  uint64_t rows_ = 0;
  QueryOutcome outcome_;

  BatchProducer<Batch> producer_;
};

}  // namespace kreel::analyzer::sql
