#pragma once

#include "analyzer/query/sql/trace_database.h"
#include "analyzer/results/table.h"

namespace kreel::analyzer {

struct QueryTable {
  Table table;  // it counts the rows beyond the limit as omitted
  Warnings warnings;
};

// Runs the statements, and returns the first rows of the last one that has columns. Columns with the usual
// names for times, durations and ids get values of those types. `origin` is the trace's start. Throws as
// TraceDatabase::run does.
QueryTable run_to_table(TraceDatabase& database, const std::string& script, Time origin, size_t most_rows);

}  // namespace kreel::analyzer
