// Where a statement's rows go.
#pragma once

#include <span>

#include "analyzer/results/cell.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer {

struct QueryOutcome {
  Warnings warnings;   // about what was read
  uint64_t scans = 0;  // replays of the trace, or of a part
  uint64_t chunks_read = 0;
  uint64_t bytes_read = 0;
  uint64_t lookup_steps = 0;  // steps of SQLite's virtual machine in TableCopy look-ups
  uint64_t rows_copied = 0;   // to a temporary file, to be indexed
};

class QueryResult {
 public:
  virtual ~QueryResult() = default;

  // Column names are printable and distinct. A statement such as CREATE VIEW has no columns.
  virtual void begin(std::span<const std::string> columns) = 0;
  // Called after begin(), with the kind of each column that comes straight from a table, and otherwise null.
  virtual void declare(std::span<const CellKind> /*kinds*/) {}
  virtual void add(std::span<const Cell> row) = 0;
  // Not called if the statement fails.
  virtual void end(const QueryOutcome& outcome) = 0;
};

}  // namespace kreel::analyzer
