#include "analyzer/report/csv_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "analyzer/report/json_report.h"
#include "format/base/printable.h"
#include "format/base/strings.h"

namespace kreel {
namespace {

std::string cell(const Value& value, Time origin) {
  std::string out;
  if (const auto* text = value.get<std::string>()) {
    append_csv_text(out, *text);
  } else if (const auto* texts = value.get<std::vector<std::string>>()) {
    append_csv_text(out, join(*texts, "; "));
  } else if (const auto* stack = value.get<CallStack>()) {
    append_csv_text(out, fold(*stack));
  } else if (const auto* address = value.get<Address>()) {
    out = fmt::format("{:#x}", address->address);
  } else if (value.get<Histogram>() != nullptr || value.get<std::shared_ptr<const Table>>() != nullptr) {
    append_csv_text(out, to_json(value, origin));
  } else if (!value.is_null()) {
    out = to_json(value, origin);
  }
  return out;
}

size_t position_of(std::vector<std::string>& keys, const std::string& key) {
  const auto position = static_cast<size_t>(std::ranges::find(keys, key) - keys.begin());
  if (position == keys.size()) keys.push_back(key);
  return position;
}

}  // namespace

void append_csv_text(std::string& out, std::string_view text) {
  std::string safe = printable(text);
  const std::string_view start = trim(safe);
  if (!start.empty() && std::string_view("=+-@").find(start.front()) != std::string_view::npos)
    safe.insert(0, 1, '\'');
  // Spreadsheets in many countries split at semicolons.
  if (safe.find_first_of(",;\"") == std::string::npos) {
    out += safe;
    return;
  }
  out += '"';
  for (const char c : safe) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

std::string to_csv(const Report& report, bool with_header) {
  std::vector<std::string> keys, leading;
  if (report.interval) {
    keys = {"interval_start_ns", "interval_end_ns"};
    leading = {cell(report.interval->begin, report.origin), cell(report.interval->end, report.origin)};
  }
  // A table without a key is only for text.
  std::vector<std::reference_wrapper<const Table>> tables(report.tables.begin(), report.tables.end());
  std::erase_if(tables, [](const Table& table) { return table.key.empty(); });
  if (tables.size() > 1) keys.emplace_back("table");
  for (const Table& table : tables) {
    for (const Column& column : table.columns) position_of(keys, column.key);
  }

  std::string out;
  if (with_header) {
    for (const std::string& key : keys) out += (&key == keys.data() ? "" : ",") + cell(key, {});
    out += '\n';
  }
  for (const Table& table : tables) {
    for (const auto& row : table.rows) {
      std::vector<std::string> cells = leading;
      if (tables.size() > 1) cells.push_back(table.key);
      cells.resize(keys.size());
      for (size_t i = 0; i < row.size(); ++i)
        cells[position_of(keys, table.columns[i].key)] = cell(row[i], report.origin);
      out += join(cells, ",") + '\n';
    }
  }
  return out;
}

}  // namespace kreel
