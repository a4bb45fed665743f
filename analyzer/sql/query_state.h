// What the tables of one statement share. Private to this folder.
#pragma once

#include <atomic>
#include <exception>

#include "analyzer/replay/replay.h"
#include "analyzer/sql/query_result.h"

namespace kreel::sql {

struct QueryState {
  const TraceReader& trace;
  Selection selection;
  SymbolOptions symbols;

  std::atomic<bool> is_interrupted = false;
  QueryOutcome outcome;
  std::exception_ptr failure;  // of a table: it cannot pass through SQLite
};

}  // namespace kreel::sql
