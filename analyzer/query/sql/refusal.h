// Private to this folder.
#pragma once

#include "analyzer/query/sql/sqlite.h"
#include "format/base/error.h"

namespace kreel::analyzer::sql {

// Why the statement at `position` could not be prepared: SQLite's message, the likely fix, and the place.
UsageError explain_refusal(sqlite3* connection, std::span<const RowTable> tables, std::string_view script,
                           size_t position);

}  // namespace kreel::analyzer::sql
