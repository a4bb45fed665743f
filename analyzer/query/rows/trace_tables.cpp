#include "analyzer/query/rows/trace_tables.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>

#include "analyzer/query/rows/derived_tables.h"
#include "analyzer/query/rows/event_table.h"
#include "analyzer/query/rows/name_set.h"
#include "analyzer/replay/partial_recording.h"
#include "format/base/error.h"
#include "format/base/printable.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

// SQLite's own tables and table-valued functions.
bool is_reserved(std::string_view name) {
  const std::string key = NameSet::key_of(name);
  return key.starts_with("sqlite_") || key.starts_with("pragma_") || key.starts_with("json") ||
         key == "dbstat";
}

std::string identifier(std::string_view text) {
  std::string name(text);
  std::ranges::replace_if(name, [](char c) { return !absl::ascii_isalnum(c); }, '_');
  return name.empty() || absl::ascii_isdigit(name[0]) || is_reserved(name) ? "event_" + name : name;
}

std::string short_name(std::string_view event) { return identifier(event.substr(event.find(':') + 1)); }

// Warnings about how the types that a query read were recorded. Only the table of a single event warns about
// filters, so that queries of `events` are not flooded with warnings.
Warnings recording_warnings(const std::vector<ChosenType>& types, const RowLimits& limits,
                            FieldLayout layout) {
  Warnings warnings;
  std::map<std::string_view, size_t> ways;
  for (const ChosenType& chosen : types) {
    const std::string& name = chosen.type->name;
    if (limits.events && !std::ranges::binary_search(*limits.events, name)) continue;
    if (layout == FieldLayout::columns) warn_of_partial_recording(*chosen.type, warnings);
    if (++ways[name] == 2)
      warnings.push_back({WarningCode::uncertain,
                          name + " was recorded in several ways, so one event may have several rows"});
  }
  return warnings;
}

RowTable make_table_with_warnings(const std::vector<ChosenType>& types, FieldLayout layout) {
  RowTable table = make_event_table(types, layout);
  table.read = [types, layout, read = std::move(table.read)](Replay& replay, const RowRequest& request,
                                                             const RowSink& sink) {
    Warnings warnings = read(replay, request, sink);
    std::ranges::move(recording_warnings(types, request.limits, layout), std::back_inserter(warnings));
    return warnings;
  };
  return table;
}

// If the table cannot be made, the error is thrown when it is read, so the other tables stay usable.
RowTable make_type_table(const std::vector<ChosenType>& types) try {
  return make_table_with_warnings(types, FieldLayout::columns);
} catch (const Error& error) {
  RowTable table = make_event_table(types, FieldLayout::json);
  table.read = [error](auto&&...) -> Warnings { throw Error(error); };
  return table;
}

}  // namespace

std::vector<RowTable> trace_tables(const TraceInfo& info) {
  std::vector<RowTable> tables{make_table_with_warnings(choose_types(info), FieldLayout::json),
                               make_task_table(),
                               make_slice_table(),
                               make_stack_table(),
                               make_counter_table(),
                               make_gap_table()};
  NameSet names;
  for (const RowTable& table : tables) names.claim(table.name);

  std::map<std::string_view, std::vector<ChosenType>> events;
  std::vector<const EventType*> repeats;
  for (const EventType& type : info.types)
    is_repeat(info, type) ? repeats.push_back(&type) : events[type.name].push_back({&type});
  std::map<std::string, size_t> short_name_counts;
  for (const auto& [event, types] : events) ++short_name_counts[NameSet::key_of(short_name(event))];
  for (const auto& [event, types] : events) {
    const std::string name = short_name(event);
    RowTable& table = tables.emplace_back(make_type_table(types));
    table.name = names.claim(
        short_name_counts[NameSet::key_of(name)] == 1 && !names.has(name) ? name : identifier(event));
    table.summary = printable(event);
  }
  for (RowTable& table : std::span(tables).last(events.size())) {
    if (!names.has(table.summary) && !is_reserved(table.summary)) table.alias = names.claim(table.summary);
  }
  // Repeats get their own tables. They would be counted twice in the event's table, but may have the stacks.
  for (const EventType* type : repeats) {
    RowTable& table = tables.emplace_back(make_type_table({{type}}));
    table.name = names.claim(short_name(type->name));
    table.summary = printable(type->selector.empty() ? type->name : type->selector);
  }
  return tables;
}

std::vector<std::string> names_of(std::span<const RowTable> tables) {
  std::vector<std::string> names;
  for (const RowTable& table : tables) {
    names.push_back(table.name);
    if (!table.alias.empty()) names.push_back(table.alias);
  }
  return names;
}

const RowTable& find_table(std::span<const RowTable> tables, std::string_view name) {
  const std::string key = NameSet::key_of(name);
  const auto found = std::ranges::find_if(tables, [&](const RowTable& table) {
    return NameSet::key_of(table.name) == key ||
           (!table.alias.empty() && NameSet::key_of(table.alias) == key);
  });
  if (found != tables.end()) return *found;
  const std::string hint = did_you_mean(name, names_of(tables));
  throw UsageError("no such table: " + std::string(name) +
                   (hint.empty() ? "; 'kreel sql FILE .tables' lists them" : hint));
}

}  // namespace kreel::analyzer
