// What the tables of one statement share. Private to this folder.
#pragma once

#include <atomic>
#include <exception>

#include "analyzer/query/sql/query_result.h"
#include "analyzer/replay/replay.h"

namespace kreel::analyzer::sql {

struct QueryState {
  const TraceReader& trace;
  Selection selection;
  SymbolOptions symbols;

  std::atomic<bool> is_interrupted = false;
  QueryOutcome outcome;
  std::exception_ptr failure;  // a table's exception, which cannot pass through SQLite's C code
};

}  // namespace kreel::analyzer::sql
