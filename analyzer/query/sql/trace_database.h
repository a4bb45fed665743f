// A trace as an SQLite database. Nothing is loaded: a statement replays the part of the trace that it needs.
#pragma once

#include <memory>

#include "analyzer/query/rows/row_table.h"
#include "analyzer/query/sql/query_result.h"
#include "analyzer/replay/replay.h"

namespace kreel::analyzer {

class TraceDatabase {
 public:
  // `trace` must be a file, and outlive this. The tables hold only the selected part of it.
  explicit TraceDatabase(const TraceReader& trace, Selection selection = {}, SymbolOptions symbols = {});
  ~TraceDatabase();

  std::span<const RowTable> tables() const;
  std::vector<std::string> function_names() const;

  // Runs the statement that starts at `position`, and returns where it ends. Throws UsageError, which points
  // at the mistake, if SQLite rejects the statement, and Error if it fails while running.
  size_t run(const std::string& script, size_t position, QueryResult& result);
  // Makes the running statement fail. Safe in a signal handler.
  void interrupt();

  // Whether the text ends with the semicolon of a statement.
  static bool is_complete(const std::string& text);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace kreel::analyzer
