// How one use of a table in a statement is answered. SQLite tests every condition again, so a plan may give
// too many rows, and must never give too few. Private to this folder.
#pragma once

#include "analyzer/query/sql/sqlite.h"

namespace kreel::analyzer::sql {

// A comparison of a column with a value that comes when the statement runs.
struct Term {
  size_t column = 0;
  int op = 0;             // SQLITE_INDEX_CONSTRAINT_EQ and so on
  bool is_list = false;   // IN
  bool may_vary = false;  // it is no literal, so it may come from another table's row
};

struct Order {
  size_t column = 0;
  bool descends = false;
};

// Positions in ScanPlan::terms.
struct Overlap {
  size_t start_term = 0;
  size_t end_term = 0;
};

struct ScanPlan {
  std::vector<size_t> columns;  // that the statement uses; sorted
  std::vector<Term> terms;      // in the order of their values
  std::optional<Order> order;   // that was promised
  bool needs_copy = false;      // a replay does not give that order

  // Of the columns that a varying term bounds, one that is bounded on both sides if there is one.
  std::optional<size_t> range_column() const;
  // If the best that the terms say is "start <= X AND end >= Y".
  std::optional<Overlap> overlap() const;
};

// Answers xBestIndex.
ScanPlan make_plan(const RowTable& table, sqlite3_index_info& info);

// What the terms' values say of time, CPU and event type.
RowLimits find_limits(const RowTable& table, const ScanPlan& plan, std::span<sqlite3_value*> values,
                      Time origin);

}  // namespace kreel::analyzer::sql
