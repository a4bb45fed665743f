#include "analyzer/render/json_report.h"

#include <ranges>

#include "analyzer/render/table_writer.h"
#include "analyzer/results/overloaded.h"

namespace kreel::analyzer {
namespace {

void write(JsonWriter& json, const Value& value, Time origin) {
  std::string storage;
  write_json(json, to_cell(value, origin, storage));
}

void write(JsonWriter& json, const Table& table, Time origin) {
  if (table.is_map) {
    json.open('{');
    for (const auto& row : table.rows) write(json.key(std::get<std::string>(row[0].held)), row[1], origin);
    json.close('}');
    return;
  }
  std::string rows, storage;
  TableWriter writer(TableWriter::Style::json_items, table.columns, rows);
  for (const auto& row : table.rows) {
    for (const Value& value : row) writer.add(to_cell(value, origin, storage));
  }
  json.open('[').literal(rows).close(']');
}

void write(JsonWriter& json, const Histogram& histogram) {
  json.open('[');
  for (const auto& [low, high, count] : histogram.buckets) {
    json.open('{').key(histogram.of_durations ? "low_ns" : "low").number(low);
    json.key(histogram.of_durations ? "high_ns" : "high").number(high).key("count").number(count).close('}');
  }
  json.close(']');
}

}  // namespace

std::string to_json(const Report& report) {
  std::string out;
  JsonWriter json(out);
  json.open('{');
  if (report.interval) {
    write(json.key("interval_start_ns"), report.interval->begin, report.origin);
    write(json.key("interval_end_ns"), report.interval->end, report.origin);
  }
  for (const Fact& fact : report.facts) write(json.key(fact.key), fact.value, report.origin);
  for (const Table& table : report.tables) {
    if (!table.key.empty()) write(json.key(table.key), table, report.origin);
  }
  json.warnings(report.warnings).close('}');
  return out + '\n';
}

Cell to_cell(const Value& value, Time origin, std::string& storage) {
  storage.clear();
  JsonWriter json(storage);
  Cell cell;
  std::visit(Overloaded{[](std::monostate) {}, [](const std::shared_ptr<const SignedDistribution>&) {},
                        [&](bool flag) { json.literal(flag ? "true" : "false"); },
                        [&](int64_t number) { cell = Cell::integer(number); },
                        [&](uint64_t number) { cell = {CellKind::unsigned_integer, number}; },
                        [&](double number) { cell = Cell::real(number); },
                        [&](Identifier id) { cell = Cell::integer(id.number); },
                        [&](ByteCount size) {
                          cell = size.is_negative ? Cell{CellKind::integer, 0 - size.bytes}
                                                  : Cell{CellKind::unsigned_integer, size.bytes};
                        },
                        [&](Address address) { cell = {CellKind::address, address.address}; },
                        [&](Duration duration) { cell = Cell::integer(duration.count()); },
                        [&](Time time) { cell = Cell::integer((time - origin).count()); },
                        [&](const std::string& text) { cell = Cell::text(text); },
                        [&](const std::vector<std::string>& texts) { json.texts(texts); },
                        [&](const CallStack& stack) {
                          json.texts(stack | std::views::transform(&NamedFrame::name));
                        },
                        [&](const Histogram& histogram) { write(json, histogram); },
                        [&](const std::shared_ptr<const Table>& table) { write(json, *table, origin); }},
             value.held);
  return storage.empty() ? cell : Cell{CellKind::json, 0, storage};
}

}  // namespace kreel::analyzer
