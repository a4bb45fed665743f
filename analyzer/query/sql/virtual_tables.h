// Registers a trace's tables with SQLite as virtual tables. Private to this folder.
#pragma once

#include <deque>

#include "analyzer/query/sql/table_use.h"

namespace kreel::analyzer::sql {

class VirtualTables {
 public:
  // `query` and `tables` outlive this, and this outlives the connection.
  VirtualTables(QueryState& query, std::span<const RowTable> tables);

  void register_with(sqlite3* connection);
  // Call after the statement is finalised. Stops its replays, completing its outcome, and frees its copies.
  void end_statement() { uses_.clear(); }

 private:
  struct Module;
  struct TableRef {
    VirtualTables* owner;
    const RowTable* table;
  };

  QueryState& query_;
  std::vector<TableRef> refs_;
  std::deque<TableUse> uses_;  // one for each plan that SQLite has considered
};

}  // namespace kreel::analyzer::sql
