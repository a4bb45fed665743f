// What kreel adds to SQLite's functions. Private to this folder.
#pragma once

#include "analyzer/query/sql/sqlite.h"
#include "format/file/read/trace_reader.h"

namespace kreel::analyzer::sql {

// `trace` outlives the connection.
void add_functions(sqlite3* connection, const TraceReader& trace);

}  // namespace kreel::analyzer::sql
