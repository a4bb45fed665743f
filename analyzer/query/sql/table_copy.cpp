#include "analyzer/query/sql/table_copy.h"

#include <fmt/core.h>

#include "analyzer/query/sql/row_scan.h"
#include "format/base/strings.h"

namespace kreel::analyzer::sql {
namespace {

std::string_view operator_text(int op) {
  switch (op) {
    case SQLITE_INDEX_CONSTRAINT_GT:
      return ">";
    case SQLITE_INDEX_CONSTRAINT_GE:
      return ">=";
    case SQLITE_INDEX_CONSTRAINT_LT:
      return "<";
    case SQLITE_INDEX_CONSTRAINT_LE:
      return "<=";
    default:
      return "=";
  }
}

std::string name_of(size_t column) { return "c" + std::to_string(column); }

bool is_key(const Term& term) { return term.op == SQLITE_INDEX_CONSTRAINT_EQ && !term.is_list; }

}  // namespace

TableCopy::TableCopy(QueryState& query, const RowTable& table, const ScanPlan& plan, const RowLimits& limits)
    : outcome_(query.outcome), table_(table), plan_(plan), connection_(open_scratch_database()) {
  constexpr int kStepsBetweenChecks = 10'000;
  const auto is_interrupted = [](void* state) -> int {
    return static_cast<QueryState*>(state)->is_interrupted;
  };
  sqlite3_progress_handler(connection_.get(), kStepsBetweenChecks, is_interrupted, &query);
  // The transaction stays open, so that look-ups do not each pay for one.
  execute(connection_.get(), "PRAGMA journal_mode = OFF; BEGIN");
  fill(query, limits);
  make_index();
}

TableCopy::~TableCopy() {
  for (const auto& [applied, query] : queries_) {
    if (query)
      outcome_.lookup_steps +=
          static_cast<uint32_t>(sqlite3_stmt_status(query.get(), SQLITE_STMTSTATUS_VM_STEP, 0));
  }
}

void TableCopy::fill(QueryState& query, const RowLimits& limits) {
  std::string columns, parameters;
  for (const size_t column : plan_.columns) {
    columns += fmt::format("{} {}, ", name_of(column), declared_type(table_.columns[column].kind));
    parameters += "?, ";
  }
  execute(connection_.get(), "CREATE TABLE copy(" + columns + "row_key INTEGER)");
  const Statement insert = prepare(connection_.get(), "INSERT INTO copy VALUES(" + parameters + "?)");
  for (RowScan scan(query, table_, plan_.columns, limits); scan.next(); ++query.outcome.rows_copied) {
    int parameter = 0;
    for (size_t i = 0; i < plan_.columns.size(); ++i) bind(insert.get(), ++parameter, scan.cell(i));
    bind(insert.get(), ++parameter, {CellKind::integer, scan.key()});
    step(insert.get());
    sqlite3_reset(insert.get());
  }
}

void TableCopy::make_index() {
  std::vector<std::string> keys;
  for (const Term& term : plan_.terms) {
    if (is_key(term)) keys.push_back(name_of(term.column));
  }
  std::optional<size_t> last = plan_.order ? plan_.order->column : plan_.range_column();
  if (const auto overlap = plan_.overlap()) {
    last = plan_.terms[overlap->start_term].column;
    make_reach(keys, name_of(*last), name_of(plan_.terms[overlap->end_term].column));
  }
  if (last) keys.push_back(name_of(*last));
  if (!keys.empty()) execute(connection_.get(), "CREATE INDEX by_terms ON copy(" + join(keys, ", ") + ")");
}

// Speeds up "start <= X AND end >= Y", for which an index on `start` gives only an upper bound. The table
// `reach` lists each start with the greatest end so far. No row before the first that reaches Y can match.
void TableCopy::make_reach(const std::vector<std::string>& keys, const std::string& start,
                           const std::string& end) {
  std::string leading;
  for (const std::string& key : keys) leading += key + ", ";
  execute(
      connection_.get(),
      fmt::format("CREATE TABLE reach AS SELECT {0}{1} AS start, "
                  "CAST(max({2}) OVER ({3}{4} ORDER BY {1}) AS NUMERIC) AS far FROM copy WHERE {1} NOT NULL;"
                  "CREATE INDEX by_reach ON reach({0}far, start)",
                  leading, start, end, keys.empty() ? "" : "PARTITION BY ", join(keys, ", ")));
}

std::string TableCopy::make_query(const std::string& applied) const {
  std::string text = "SELECT * FROM copy WHERE 1", keys;
  bool has_all_keys = true;
  for (size_t i = 0; i < plan_.terms.size(); ++i) {
    const Term& term = plan_.terms[i];
    const std::string condition =
        fmt::format(" AND {} {} ?{}", name_of(term.column), operator_text(term.op), i + 1);
    if (applied[i] == 'y') text += condition;
    if (is_key(term)) keys += condition;
    has_all_keys = has_all_keys && (applied[i] == 'y' || !is_key(term));
  }
  if (const auto overlap = plan_.overlap(); overlap && has_all_keys) {
    text += fmt::format(" AND {} >= (SELECT start FROM reach WHERE far >= ?{}{} ORDER BY far, start LIMIT 1)",
                        name_of(plan_.terms[overlap->start_term].column), overlap->end_term + 1, keys);
  }
  if (plan_.order)
    text += " ORDER BY " + name_of(plan_.order->column) + (plan_.order->descends ? " DESC" : "");
  return text;
}

sqlite3_stmt* TableCopy::find(std::span<sqlite3_value*> values) {
  std::string applied;
  for (size_t i = 0; i < values.size(); ++i) {
    const Term& term = plan_.terms[i];
    // Whether text and a number are compared as text or as numbers depends on where the number came from.
    const auto is_number = [&] {
      return sqlite3_value_type(values[i]) == SQLITE_INTEGER || sqlite3_value_type(values[i]) == SQLITE_FLOAT;
    };
    applied += term.is_list || (has_bytes(table_.columns[term.column].kind) && is_number()) ? 'n' : 'y';
  }
  Statement& query = queries_[applied];
  if (!query) query = prepare(connection_.get(), make_query(applied));
  sqlite3_reset(query.get());
  for (size_t i = 0; i < values.size(); ++i) {
    if (applied[i] == 'y')
      check(connection_.get(), sqlite3_bind_value(query.get(), static_cast<int>(i) + 1, values[i]));
  }
  return query.get();
}

}  // namespace kreel::analyzer::sql
