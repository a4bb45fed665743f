#include "analyzer/render/csv_report.h"

#include <algorithm>

#include "analyzer/render/json_report.h"
#include "analyzer/render/table_writer.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

// As in JSON, except that a list or a stack is one text, and an empty text is an empty cell.
Cell to_csv_cell(const Value& value, Time origin, std::string& storage) {
  const auto* texts = value.get<std::vector<std::string>>();
  const auto* stack = value.get<CallStack>();
  const Cell cell = texts != nullptr   ? Cell::text(storage = join(*texts, "; "))
                    : stack != nullptr ? Cell::text(storage = fold(*stack))
                                       : to_cell(value, origin, storage);
  return cell.kind == CellKind::text && cell.bytes.empty() ? Cell{} : cell;
}

size_t position_of(const std::vector<Column>& columns, const std::string& key) {
  return static_cast<size_t>(std::ranges::find(columns, key, &Column::key) - columns.begin());
}

}  // namespace

std::string to_csv(const Report& report, bool with_header) {
  std::vector<Column> columns;
  std::vector<Value> leading;
  if (report.interval) {
    columns = {{"interval_start_ns"}, {"interval_end_ns"}};
    leading = {report.interval->begin, report.interval->end};
  }
  // A table without a key is only for text.
  std::vector<std::reference_wrapper<const Table>> tables(report.tables.begin(), report.tables.end());
  std::erase_if(tables, [](const Table& table) { return table.key.empty(); });
  if (tables.size() > 1) columns.push_back({"table"});
  for (const Table& table : tables) {
    for (const Column& column : table.columns) {
      if (position_of(columns, column.key) == columns.size()) columns.push_back(column);
    }
  }

  std::string out, storage;
  TableWriter writer(TableWriter::Style::csv, columns, out);
  if (with_header) writer.add_header();
  for (const Table& table : tables) {
    for (const auto& row : table.rows) {
      std::vector<Value> values = leading;
      if (tables.size() > 1) values.emplace_back(table.key);
      values.resize(columns.size());
      for (size_t i = 0; i < row.size(); ++i) values[position_of(columns, table.columns[i].key)] = row[i];
      for (const Value& value : values) writer.add(to_csv_cell(value, report.origin, storage));
    }
  }
  return out;
}

}  // namespace kreel::analyzer
