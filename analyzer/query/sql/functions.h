// What kreel adds to SQLite's functions. Private to this folder.
#pragma once

#include "analyzer/query/sql/sqlite.h"
#include "format/model/trace_info.h"

namespace kreel::analyzer::sql {

// `info` outlives the connection.
void add_functions(sqlite3* connection, const TraceInfo& info);

}  // namespace kreel::analyzer::sql
