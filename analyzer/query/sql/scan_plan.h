// The plan for one use of a table in a statement. SQLite tests every condition again, so a plan may return
// too many rows, but never too few. Private to this folder.
#pragma once

#include "analyzer/query/sql/sqlite.h"

namespace kreel::analyzer::sql {

// A comparison of a column with a value that SQLite supplies when the statement runs.
struct Term {
  size_t column = 0;
  int op = 0;             // SQLITE_INDEX_CONSTRAINT_EQ and so on
  bool is_list = false;   // IN
  bool may_vary = false;  // the value is not a literal, so it may come from another table's row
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
  std::optional<Order> order;   // the row order that was promised to SQLite
  bool needs_copy = false;      // only a TableCopy can give that order

  // A column that a varying term bounds. A column that is bounded on both sides is preferred.
  std::optional<size_t> range_column() const;
  // The two terms of "start <= X AND end >= Y", unless the plan has an order or a column with both bounds.
  std::optional<Overlap> overlap() const;
};

// Answers xBestIndex.
ScanPlan make_plan(const RowTable& table, sqlite3_index_info& info);

// The limits on time, CPU and event type that follow from the terms' values.
RowLimits find_limits(const RowTable& table, const ScanPlan& plan, std::span<sqlite3_value*> values,
                      Time origin);

}  // namespace kreel::analyzer::sql
