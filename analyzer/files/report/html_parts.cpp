#include "analyzer/files/report/html_parts.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/render/markup.h"
#include "analyzer/render/text_report.h"
#include "analyzer/results/value.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

struct ShownColumn {
  size_t index = 0;
  std::string_view classes;
};

std::vector<ShownColumn> shown_columns(const Table& table, std::span<const std::vector<Value>> rows,
                                       Time origin) {
  std::vector<ShownColumn> columns;
  for (size_t index = 0; index < table.columns.size(); ++index) {
    const auto filled = std::ranges::find_if(
        rows, [&](const auto& row) { return !row[index].is_null() && !to_text(row[index], origin).empty(); });
    if (filled == rows.end() || table.columns[index].title.empty()) continue;
    columns.push_back({index, is_words((*filled)[index]) ? "" : "number"});
  }
  return columns;
}

}  // namespace

std::string html_text(std::string_view name, std::string_view text, std::string_view classes) {
  return fmt::format("<{0}{1}>{2}</{0}>", name, classes.empty() ? "" : fmt::format(" class=\"{}\"", classes),
                     escape_markup(text));
}

std::string html_list(std::span<const std::string> items, std::string_view classes, std::string_view name) {
  std::string markup;
  for (const std::string& item : items) markup += html_text("li", item);
  return items.empty() ? "" : fmt::format("<{0} class=\"{1}\">{2}</{0}>\n", name, classes, markup);
}

std::string html_facts(std::span<const Fact> facts, Time origin) {
  std::string markup = "<dl>";
  for (const Fact& fact : facts) {
    const std::string text = to_text(fact.value, origin);
    if (!fact.title.empty() && !fact.value.is_null() && !text.empty())
      markup += html_text("dt", fact.title) + html_text("dd", text);
  }
  return markup + "</dl>\n";
}

std::string html_table(const Table& table, Time origin, size_t most_rows) {
  const auto rows = std::span(table.rows).first(std::min(most_rows, table.rows.size()));
  if (rows.empty()) return "";
  const std::vector<ShownColumn> columns = shown_columns(table, rows, origin);
  std::string markup = table.title.empty() ? "" : html_text("h4", table.title);
  markup += "<div class=\"scroll\"><table><tr>";
  for (const auto& [index, classes] : columns) markup += html_text("th", table.columns[index].title, classes);
  for (const auto& row : rows) {
    markup += "</tr>\n<tr>";
    for (const auto& [index, classes] : columns)
      markup += html_text("td", to_text(row[index], origin), classes);
  }
  markup += "</tr></table></div>\n";
  if (rows.size() < table.rows.size())
    markup += html_text("p", "and " + format_count(table.rows.size() - rows.size()) + " more", "faint");
  return markup;
}

}  // namespace kreel::analyzer
