#include "analyzer/analyses/bpf_maps/map_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "analyzer/render/text_report.h"
#include "format/base/bytes.h"
#include "format/base/contains.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

using Fields = std::span<const BpfField>;
using Cells = std::span<const BpfCell>;

Value cell_value(const BpfField& field, const BpfCell& cell) {
  if (const auto* number = std::get_if<uint64_t>(&cell))
    return field.kind == BpfFieldKind::address ? Value{Address{*number}} : Value{*number};
  if (const auto* text = std::get_if<std::string>(&cell);
      text != nullptr && field.kind == BpfFieldKind::bytes)
    return fmt::format("{:02x}", fmt::join(as_byte_span(*text), ""));
  return std::visit([](const auto& held) { return Value{held}; }, cell);
}

// Returns a plain value for a single unnamed cell, and otherwise an object with a member for each cell.
Value for_scripts(Fields fields, Cells cells) {
  if (fields.empty()) return {};
  if (cells.size() == 1 && fields[0].name.empty()) return cell_value(fields[0], cells[0]);
  Table members{.is_map = true};
  for (const BpfField& field : fields) {
    for (size_t i = 0; i < field.cells(); ++i) {
      members.rows.push_back({field.length > 0 ? fmt::format("{}[{}]", field.name, i) : field.name,
                              cell_value(field, cells[members.rows.size()])});
    }
  }
  return members;
}

// A number in a key is more often a pid or a port than an amount, so it gets no thousands separators.
Value as_identifier(Value value) {
  if (const auto* number = value.get<int64_t>()) return Identifier{*number};
  const auto* number = value.get<uint64_t>();
  if (number == nullptr) return value;
  return *number <= INT64_MAX ? Value{Identifier{static_cast<int64_t>(*number)}} : Value{Address{*number}};
}

// Appends one value for each field. The elements of an array are joined into one string.
void append_for_people(std::vector<Value>& row, Fields fields, Cells cells, bool is_key) {
  for (const BpfField& field : fields) {
    std::string elements;
    for (const BpfCell& cell : cells.first(field.length))
      elements += (elements.empty() ? "" : " ") + to_text(as_identifier(cell_value(field, cell)), Time{});
    Value value = field.length > 0 ? Value{elements} : cell_value(field, cells[0]);
    row.push_back(is_key ? as_identifier(std::move(value)) : std::move(value));
    cells = cells.subspan(field.cells());
  }
}

void append_columns(Table& table, Fields fields, const char* when_unnamed) {
  for (const BpfField& field : fields)
    table.columns.push_back({"", to_upper(field.name.empty() ? when_unnamed : field.name)});
}

bool is_zero(const BpfCell& cell) {
  return cell == BpfCell{uint64_t{0}} || cell == BpfCell{int64_t{0}} || cell == BpfCell{std::string()};
}

long double amount_of(const BpfCell& cell) {
  if (const auto* number = std::get_if<int64_t>(&cell)) return *number;
  const auto* number = std::get_if<uint64_t>(&cell);
  return number != nullptr ? *number : 0;
}

// An array stays in index order, without its zero entries. A hash is sorted by its first integer value.
std::vector<const BpfEntry*> entries_for_people(const BpfMap& map) {
  const bool is_array = map.kind.ends_with("array");
  std::vector<const BpfEntry*> entries;
  for (const BpfEntry& entry : map.entries) {
    if (!is_array || !std::ranges::all_of(entry.value, is_zero)) entries.push_back(&entry);
  }
  const std::vector<BpfField>& fields = map.layout.value;
  const auto ranked = std::ranges::find_if(fields, &BpfField::is_integer);
  if (is_array || ranked == fields.end() || map.layout.is_per_cpu) return entries;
  const auto cell = static_cast<size_t>(ranked - fields.begin());
  std::ranges::stable_sort(entries, std::greater{},
                           [&](auto* entry) { return amount_of(entry->value[cell]); });
  return entries;
}

Table for_scripts_only(std::string key, std::initializer_list<const char*> columns,
                       std::vector<std::vector<Value>> rows) {
  Table table{.key = std::move(key), .rows = std::move(rows)};
  for (const std::string column : columns) {
    const ColumnRole role = is_one_of<std::string>(column, {"map", "key", "cpu", "low"}) ? kKey
                            : column == "count"                                          ? kMeasure
                                                                                         : ColumnRole::detail;
    table.columns.push_back({column, "", role});
  }
  return table;
}

}  // namespace

void MapTables::add_summary(const BpfMap& map, std::optional<Time> since) {
  maps_.push_back({map.name, map.kind, map.time, since, map.is_cut_short});
  are_changes_ |= since.has_value();
}

void MapTables::add_variable(const BpfMap& map) {
  std::vector<Value> values;
  append_for_people(values, map.layout.value, map.entries[0].value, false);
  for (size_t i = 0; i < values.size(); ++i) {
    const std::string& field = map.layout.value[i].name;
    const bool needs_dot = !field.empty() && field[0] != '[';
    variables_.push_back({map.name + (needs_dot ? "." : "") + field, to_text(values[i], Time{})});
  }
}

void MapTables::add_entries(const BpfMap& map, std::optional<Time> since, std::string title) {
  const BpfLayout& layout = map.layout;
  add_summary(map, since);
  for (const BpfEntry& entry : map.entries) {
    entries_.push_back(
        {map.name, for_scripts(layout.key, entry.key), entry.cpu, for_scripts(layout.value, entry.value)});
  }
  if (map.is_variable() && map.entries.size() == 1) return add_variable(map);

  Table table{.title = title, .when_empty = title + ": nothing", .is_ranked = !map.kind.ends_with("array")};
  append_columns(table, layout.key, "key");
  table.columns.push_back({"", "CPU"});
  append_columns(table, layout.value, "value");
  for (const BpfEntry* entry : entries_for_people(map)) {
    std::vector<Value>& row = table.rows.emplace_back();
    append_for_people(row, layout.key, entry->key, true);
    row.emplace_back(entry->cpu);
    append_for_people(row, layout.value, entry->value, false);
  }
  in_text_.push_back(std::move(table));
}

void MapTables::add_histograms(const BpfMap& map, std::optional<Time> since, std::string title,
                               const std::vector<MapHistogram>& histograms) {
  add_summary(map, since);
  Fields key = map.layout.key;
  if (!has_slots_in_value(map.layout)) key = key.first(key.size() - 1);
  Table table{.title = title, .when_empty = title + ": nothing", .is_ranked = true};
  append_columns(table, key, "key");
  table.columns.insert(table.columns.end(), {{"", "CPU"}, {"", "COUNT"}, {"", "HISTOGRAM"}});
  std::multimap<uint64_t, std::vector<Value>, std::greater<>> by_count;
  for (const MapHistogram& one : histograms) {
    const Value key_value = for_scripts(key, one.key);
    uint64_t total = 0;
    for (const auto& [low, high, count] : one.histogram.buckets) {
      buckets_.push_back({map.name, key_value, one.cpu, low, high, count});
      total += count;
    }
    std::vector<Value>& row = by_count.emplace(total, 0)->second;
    append_for_people(row, key, one.key, true);
    row.insert(row.end(), {one.cpu, total, one.histogram});
  }
  for (auto& [total, row] : by_count) table.rows.push_back(std::move(row));
  in_text_.push_back(std::move(table));
}

std::vector<Table> MapTables::take() {
  std::vector<Table> tables = std::move(in_text_);
  tables.push_back({.columns = {{"", "VARIABLE"}, {"", are_changes_ ? "CHANGE" : "VALUE"}},
                    .rows = std::move(variables_)});
  tables.push_back(
      for_scripts_only("maps", {"map", "kind", "time_ns", "since_ns", "cut_short"}, std::move(maps_)));
  tables.push_back(for_scripts_only("entries", {"map", "key", "cpu", "value"}, std::move(entries_)));
  tables.push_back(
      for_scripts_only("buckets", {"map", "key", "cpu", "low", "high", "count"}, std::move(buckets_)));
  return tables;
}

}  // namespace kreel::analyzer
