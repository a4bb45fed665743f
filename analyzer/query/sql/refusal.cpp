#include "analyzer/query/sql/refusal.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/query/rows/trace_tables.h"
#include "format/base/printable.h"
#include "format/base/strings.h"
#include "format/base/utf8.h"

namespace kreel::analyzer::sql {
namespace {

std::string hint_for(std::string_view message, std::span<const RowTable> tables, std::string_view statement) {
  const std::string_view name = message.substr(std::min(message.find(": ") + 2, message.size()));
  if (message.starts_with("no such table: ")) {
    const std::string hint = did_you_mean(name, names_of(tables));
    return hint.empty() ? "; .tables lists this trace's tables" : hint;
  }
  // SQLite treats curly quotes and non-breaking spaces, as pasted from a document, as letters.
  for (const std::string_view mark : {"\u2018", "\u2019", "\u201c", "\u201d", "\u00a0"}) {
    if (message.find(mark) != std::string_view::npos) return "; type plain quotes and spaces";
  }
  if (!message.starts_with("no such column: ")) return "";
  std::vector<std::string> columns;
  for (const RowTable& table : tables) {
    if (statement.find(table.name) == std::string_view::npos) continue;
    for (const RowColumn& column : table.columns) columns.push_back(column.key);
  }
  const std::string hint = did_you_mean(name.substr(name.find('.') + 1), columns);
  return hint.empty() ? "; '.schema TABLE' lists the columns, and text goes in 'single quotes'" : hint;
}

// The line, and a caret below the place.
std::string point_at(std::string_view script, size_t place) {
  const std::string_view before = script.substr(0, place);
  const size_t start = before.rfind('\n') + 1;
  const std::string label = fmt::format("  line {}: ", std::ranges::count(before, '\n') + 1);
  const std::string shown = printable(before.substr(start));
  const std::string_view after = script.substr(place, script.find_first_of("\r\n", place) - place);
  return fmt::format("\n{}{}{}\n{:{}}^", label, shown, printable(after), "", width_of(label + shown));
}

}  // namespace

UsageError explain_refusal(sqlite3* connection, std::span<const RowTable> tables, std::string_view script,
                           size_t position) {
  const std::string message = sqlite3_errmsg(connection);
  const int offset = sqlite3_error_offset(connection);
  // In a view, the offset is in the view's own text.
  const bool has_place = offset >= 0 && position + static_cast<size_t>(offset) < script.size();
  return UsageError(message + hint_for(message, tables, script.substr(position)) +
                    (has_place ? point_at(script, position + static_cast<size_t>(offset)) : ""));
}

}  // namespace kreel::analyzer::sql
