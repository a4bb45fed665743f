// SQLite's handles and values, in kreel's terms. Private to this folder.
#pragma once

#include <sqlite3.h>

#include <memory>

#include "analyzer/query/rows/row_table.h"

namespace kreel::analyzer::sql {

template <auto release>
struct Releaser {
  void operator()(auto* handle) const { release(handle); }
};
using Connection = std::unique_ptr<sqlite3, Releaser<sqlite3_close_v2>>;
using Statement = std::unique_ptr<sqlite3_stmt, Releaser<sqlite3_finalize>>;

// Opens a temporary database. Data that outgrows its cache goes to an unnamed file in $TMPDIR.
Connection open_scratch_database();

// These throw Error.
void check(sqlite3* connection, int status);
Statement prepare(sqlite3* connection, const std::string& text);
void execute(sqlite3* connection, const std::string& text);
// False when there are no more rows.
bool step(sqlite3_stmt* statement);

// Such as "ADDRESS INTEGER". A result column that comes straight from a table is formatted by this type.
std::string_view declared_type(CellKind kind);

// The cell's bytes must last until the statement has run.
void bind(sqlite3_stmt* statement, int parameter, const Cell& cell);
void set_result(sqlite3_context* context, const Cell& cell);
// Valid until the next step. `whole_number` is the kind that an integer gets.
Cell column_cell(sqlite3_stmt* statement, int column, CellKind whole_number = CellKind::integer);

}  // namespace kreel::analyzer::sql
