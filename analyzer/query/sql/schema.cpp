#include "analyzer/query/sql/schema.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "analyzer/query/sql/sqlite.h"
#include "format/base/strings.h"

namespace kreel::analyzer::sql {

std::string quote_name(std::string_view name) {
  if (!name.empty() && !absl::ascii_isdigit(name[0]) && std::ranges::all_of(name, is_word_character) &&
      sqlite3_keyword_check(name.data(), static_cast<int>(name.size())) == 0)
    return std::string(name);
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string declaration_of(const RowTable& table) {
  std::string text = "CREATE TABLE " + quote_name(table.name) + " (";
  for (const RowColumn& column : table.columns) {
    // SQLite answers min() from the first row only if it knows that the column is never null.
    text += fmt::format("\n  {} {}{}{},", quote_name(column.key), declared_type(column.kind),
                        column.use != ColumnUse::always ? " HIDDEN" : "",
                        column.limit == ColumnLimit::time ? " NOT NULL" : "");
  }
  text.pop_back();
  return text + "\n);";
}

std::vector<std::string> keywords() {
  std::vector<std::string> words;
  for (int i = 0; i < sqlite3_keyword_count(); ++i) {
    const char* word = nullptr;
    int size = 0;
    if (sqlite3_keyword_name(i, &word, &size) == SQLITE_OK)
      words.emplace_back(word, static_cast<size_t>(size));
  }
  return words;
}

}  // namespace kreel::analyzer::sql
