#pragma once

#include "analyzer/query/sql/sqlite.h"

namespace kreel::analyzer::sql {

// Adds the aggregate functions median(x) and percentile(x, p). They are exact, and keep 8 bytes for each
// value.
void add_percentiles(sqlite3* connection);

}  // namespace kreel::analyzer::sql
