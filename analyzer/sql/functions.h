// What kreel adds to SQLite's functions. Private to this folder.
#pragma once

#include "analyzer/sql/sqlite.h"
#include "format/model/trace_info.h"

namespace kreel::sql {

// `info` outlives the connection.
void add_functions(sqlite3* connection, const TraceInfo& info);

}  // namespace kreel::sql
