// One use of a table in a statement, which SQLite may scan many times. Each scan replays the trace, until the
// replays have cost about as much as a TableCopy would. Later scans use a copy. Private to this folder.
#pragma once

#include "analyzer/query/sql/row_scan.h"
#include "analyzer/query/sql/table_copy.h"

namespace kreel::analyzer::sql {

class TableUse {
 public:
  TableUse(QueryState& query, const RowTable& table, ScanPlan plan)
      : query_(query), table_(table), plan_(std::move(plan)) {}

  // Moves to the first row for these values of the plan's terms.
  void start(std::span<sqlite3_value*> values);
  void next();
  bool has_row() const { return has_row_; }
  Cell cell(size_t column) const;
  uint64_t key() const;

 private:
  void end_scan();
  bool widen(const RowLimits& limits);

  QueryState& query_;
  const RowTable& table_;
  ScanPlan plan_;

  uint64_t cost_ = 0;                       // of the replays so far, in bytes of the trace
  std::optional<RowLimits> common_limits_;  // the limits that were the same in every start()
  std::optional<TableCopy> copy_;

  std::optional<RowScan> scan_;
  sqlite3_stmt* found_ = nullptr;  // in the copy
  bool has_row_ = false;
};

}  // namespace kreel::analyzer::sql
