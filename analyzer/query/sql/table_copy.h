// An indexed copy of a table, in a temporary file. A join searches its inner table once for each row of the
// outer one, and SQLite cannot index a virtual table. Private to this folder.
#pragma once

#include <map>

#include "analyzer/query/sql/query_state.h"
#include "analyzer/query/sql/scan_plan.h"

namespace kreel::analyzer::sql {

class TableCopy {
 public:
  // Copies the plan's columns of the rows within `limits`. `table` and `plan` must outlive the copy.
  TableCopy(QueryState& query, const RowTable& table, const ScanPlan& plan, const RowLimits& limits);
  // Adds its look-ups to the query's outcome.
  ~TableCopy();

  // Returns a statement that yields the rows for these values of the plan's terms. Each row has the plan's
  // columns, and then the row's key.
  sqlite3_stmt* find(std::span<sqlite3_value*> values);

 private:
  void fill(QueryState& query, const RowLimits& limits);
  void make_index();
  void make_reach(const std::vector<std::string>& keys, const std::string& start, const std::string& end);
  std::string make_query(const std::string& applied) const;

  QueryOutcome& outcome_;
  const RowTable& table_;
  const ScanPlan& plan_;
  Connection connection_;
  std::map<std::string, Statement> queries_;  // by which terms they apply: 'y' or 'n' for each
};

}  // namespace kreel::analyzer::sql
