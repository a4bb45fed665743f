#include "analyzer/query/sql/sqlite.h"

#include "format/base/error.h"

namespace kreel::analyzer::sql {
namespace {

// SQLite takes a null pointer for NULL, whatever the length.
const char* data_of(const Cell& cell) { return cell.bytes.empty() ? "" : cell.bytes.data(); }

}  // namespace

Connection open_scratch_database() {
  sqlite3* handle = nullptr;
  const int status =
      sqlite3_open_v2("", &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  Connection connection(handle);
  check(handle, status);
  execute(handle, "PRAGMA temp_store = FILE; PRAGMA cache_size = -32768");
  return connection;
}

void check(sqlite3* connection, int status) {
  if (status == SQLITE_OK) return;
  const bool is_of_disk = status == SQLITE_FULL || status == SQLITE_IOERR;
  throw Error(std::string(sqlite3_errmsg(connection)) +
              (is_of_disk ? "; sorts and joins need room in $TMPDIR, or else /var/tmp" : ""));
}

Statement prepare(sqlite3* connection, const std::string& text) {
  sqlite3_stmt* statement = nullptr;
  check(connection, sqlite3_prepare_v2(connection, text.c_str(), -1, &statement, nullptr));
  return Statement(statement);
}

void execute(sqlite3* connection, const std::string& text) {
  check(connection, sqlite3_exec(connection, text.c_str(), nullptr, nullptr, nullptr));
}

bool step(sqlite3_stmt* statement) {
  const int status = sqlite3_step(statement);
  if (status != SQLITE_ROW && status != SQLITE_DONE) check(sqlite3_db_handle(statement), status);
  return status == SQLITE_ROW;
}

std::string_view declared_type(CellKind kind) {
  constexpr std::array<std::string_view, 8> kTypes{"",     "INTEGER", "UNSIGNED INTEGER", "ADDRESS INTEGER",
                                                   "REAL", "TEXT",    "JSON TEXT",        "BLOB"};
  return kTypes[raw(kind)];
}

void bind(sqlite3_stmt* statement, int parameter, const Cell& cell) {
  const size_t size = cell.bytes.size();
  const int status =
      is_whole_number(cell.kind)     ? sqlite3_bind_int64(statement, parameter, cell.as_integer())
      : cell.kind == CellKind::real  ? sqlite3_bind_double(statement, parameter, cell.as_real())
      : cell.kind == CellKind::bytes ? sqlite3_bind_blob64(statement, parameter, data_of(cell), size, nullptr)
      : has_bytes(cell.kind)
          ? sqlite3_bind_text64(statement, parameter, data_of(cell), size, nullptr, SQLITE_UTF8)
          : sqlite3_bind_null(statement, parameter);
  check(sqlite3_db_handle(statement), status);
}

void set_result(sqlite3_context* context, const Cell& cell) {
  if (is_whole_number(cell.kind)) {
    sqlite3_result_int64(context, cell.as_integer());
  } else if (cell.kind == CellKind::real) {
    sqlite3_result_double(context, cell.as_real());
  } else if (cell.kind == CellKind::bytes) {
    sqlite3_result_blob64(context, data_of(cell), cell.bytes.size(), SQLITE_TRANSIENT);
  } else if (has_bytes(cell.kind)) {
    sqlite3_result_text64(context, data_of(cell), cell.bytes.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  } else {
    sqlite3_result_null(context);
  }
}

Cell column_cell(sqlite3_stmt* statement, int column, CellKind whole_number) {
  const int type = sqlite3_column_type(statement, column);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_FLOAT) return Cell::real(sqlite3_column_double(statement, column));
  if (type == SQLITE_INTEGER)
    return {whole_number, static_cast<uint64_t>(sqlite3_column_int64(statement, column))};
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement, column));
  return {type == SQLITE_TEXT ? CellKind::text : CellKind::bytes, 0,
          std::string_view(data, static_cast<size_t>(sqlite3_column_bytes(statement, column)))};
}

}  // namespace kreel::analyzer::sql
