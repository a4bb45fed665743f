// Offers a trace's tables to SQLite. Private to this folder.
#pragma once

#include <deque>

#include "analyzer/query/sql/table_use.h"

namespace kreel::analyzer::sql {

class VirtualTables {
 public:
  // `query` and `tables` outlive this, and this outlives the connection.
  VirtualTables(QueryState& query, std::span<const RowTable> tables);

  void offer_to(sqlite3* connection);
  // Once the statement is finalised: stops its replays, which completes its outcome, and frees its copies.
  void end_statement() { uses_.clear(); }

 private:
  struct Module;
  struct Offer {
    VirtualTables* owner;
    const RowTable* table;
  };

  QueryState& query_;
  std::vector<Offer> offers_;
  std::deque<TableUse> uses_;  // one for each plan that SQLite has weighed
};

}  // namespace kreel::analyzer::sql
