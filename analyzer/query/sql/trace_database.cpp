#include "analyzer/query/sql/trace_database.h"

#include "analyzer/query/rows/name_set.h"
#include "analyzer/query/rows/trace_tables.h"
#include "analyzer/query/sql/functions.h"
#include "analyzer/query/sql/percentiles.h"
#include "analyzer/query/sql/refusal.h"
#include "analyzer/query/sql/virtual_tables.h"

namespace kreel::analyzer {
namespace {

CellKind declared_kind(const char* declared) {
  using enum CellKind;
  for (const CellKind kind : {integer, unsigned_integer, address, real, text, json, bytes}) {
    if (declared != nullptr && declared == sql::declared_type(kind)) return kind;
  }
  return null;
}

void give_rows(sqlite3_stmt* statement, QueryResult& result) {
  NameSet taken;
  std::vector<std::string> names;
  std::vector<CellKind> kinds;
  for (int i = 0; i < sqlite3_column_count(statement); ++i) {
    names.push_back(taken.claim(sqlite3_column_name(statement, i)));
    kinds.push_back(declared_kind(sqlite3_column_decltype(statement, i)));
  }
  result.begin(names);
  result.declare(kinds);
  std::vector<Cell> row(names.size());
  while (sql::step(statement)) {
    for (size_t i = 0; i < row.size(); ++i)
      row[i] = sql::column_cell(statement, static_cast<int>(i),
                                is_whole_number(kinds[i]) ? kinds[i] : CellKind::integer);
    result.add(row);
  }
}

}  // namespace

class TraceDatabase::State {
 public:
  State(const TraceReader& trace, Selection selection, SymbolOptions symbols)
      : query{trace, std::move(selection), std::move(symbols)},
        tables(trace_tables(trace.info())),
        virtual_tables(query, tables),
        connection(sql::open_scratch_database()) {
    // Otherwise SQLite would treat a misspelt "name" in double quotes as a string.
    sqlite3_db_config(connection.get(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    virtual_tables.register_with(connection.get());
    sql::add_functions(connection.get(), trace);
    sql::add_percentiles(connection.get());
  }

  // Returns false if the text held only white space or a comment.
  bool run(const std::string& script, size_t& position, QueryResult& result) {
    sqlite3_stmt* handle = nullptr;
    const char* rest = nullptr;
    const int status = sqlite3_prepare_v2(connection.get(), script.c_str() + position, -1, &handle, &rest);
    const sql::Statement statement(handle);
    if (status != SQLITE_OK) throw sql::explain_refusal(connection.get(), tables, script, position);
    position = static_cast<size_t>(rest - script.c_str());
    if (!statement) return false;
    if (sqlite3_bind_parameter_count(handle) > 0)
      throw UsageError("parameters such as ? and :name are not supported; put an event's name in quotes");
    give_rows(handle, result);
    return true;
  }

  sql::QueryState query;
  std::vector<RowTable> tables;
  sql::VirtualTables virtual_tables;
  sql::Connection connection;
};

TraceDatabase::TraceDatabase(const TraceReader& trace, Selection selection, SymbolOptions symbols)
    : state_(std::make_unique<State>(trace, std::move(selection), std::move(symbols))) {}

TraceDatabase::~TraceDatabase() = default;

std::span<const RowTable> TraceDatabase::tables() const { return state_->tables; }

std::vector<std::string> TraceDatabase::function_names() const {
  const auto query = sql::prepare(state_->connection.get(), "SELECT DISTINCT name FROM pragma_function_list");
  std::vector<std::string> names;
  while (sql::step(query.get())) names.emplace_back(sql::column_cell(query.get(), 0).bytes);
  return names;
}

size_t TraceDatabase::run(const std::string& script, size_t position, QueryResult& result) {
  sql::QueryState& query = state_->query;
  query.is_interrupted = false;
  query.outcome = {};
  query.failure = nullptr;
  bool has_run = false;
  try {
    has_run = state_->run(script, position, result);
  } catch (...) {
    state_->virtual_tables.end_statement();
    if (query.failure) std::rethrow_exception(query.failure);
    throw;
  }
  state_->virtual_tables.end_statement();
  if (has_run) result.end(query.outcome);
  return position;
}

void TraceDatabase::interrupt() {
  state_->query.is_interrupted = true;
  sqlite3_interrupt(state_->connection.get());
}

bool TraceDatabase::is_complete(const std::string& text) { return sqlite3_complete(text.c_str()) != 0; }

}  // namespace kreel::analyzer
