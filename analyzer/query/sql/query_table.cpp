#include "analyzer/query/sql/query_table.h"

#include "format/base/contains.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kLongestCellText = 4096;

Value whole_number(const Cell& cell, std::string_view column, Time origin) {
  const int64_t number = cell.as_integer();
  if (cell.kind == CellKind::address) return Address{cell.bits};
  if (cell.kind == CellKind::unsigned_integer) return cell.bits;
  if (column.ends_with("_ns") && number >= 0 && number < elapsed(origin, kEndOfTime).count()) {
    const bool is_moment =
        is_one_of(column, {"time_ns", "start_ns", "end_ns", "exit_ns", "first_seen_ns", "last_seen_ns"});
    return is_moment ? Value{origin + Duration{number}} : Value{Duration{number}};
  }
  return column == "cpu" || column.ends_with("id") ? Value{Identifier{number}} : Value{number};
}

class TableResult final : public QueryResult {
 public:
  TableResult(Time origin, size_t most_rows) : origin_(origin), most_rows_(most_rows) {}

  void begin(std::span<const std::string> columns) override {
    if (!columns.empty()) result = {};
    for (const std::string& name : columns) result.table.columns.push_back({name, name});
  }

  void add(std::span<const Cell> row) override {
    Table& table = result.table;
    if (table.rows.size() == most_rows_) {
      ++table.omitted_rows;
      return;
    }
    std::vector<Value>& values = table.rows.emplace_back();
    for (const Cell& cell : row) {
      if (is_whole_number(cell.kind)) {
        values.push_back(whole_number(cell, table.columns[values.size()].key, origin_));
      } else if (has_bytes(cell.kind)) {
        values.emplace_back(cell.bytes.substr(0, kLongestCellText));
      } else {
        values.push_back(cell.kind == CellKind::real ? Value{cell.as_real()} : Value{});
      }
    }
  }

  void end(const QueryOutcome& outcome) override { result.warnings = outcome.warnings; }

  QueryTable result;

 private:
  const Time origin_;
  const size_t most_rows_;
};

}  // namespace

QueryTable run_to_table(TraceDatabase& database, const std::string& script, Time origin, size_t most_rows) {
  TableResult rows(origin, most_rows);
  for (size_t position = 0; !trim(std::string_view(script).substr(position)).empty();)
    position = database.run(script, position, rows);
  return std::move(rows.result);
}

}  // namespace kreel::analyzer
