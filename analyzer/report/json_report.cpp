#include "analyzer/report/json_report.h"

#include "analyzer/report/json_writer.h"
#include "analyzer/report/overloaded.h"

namespace kreel {
namespace {

void write(JsonWriter& json, const Value& value, Time origin);

void write(JsonWriter& json, const Table& table, Time origin) {
  json.open(table.is_map ? '{' : '[');
  for (const auto& row : table.rows) {
    if (table.is_map) {
      write(json.key(std::get<std::string>(row[0].held)), row[1], origin);
      continue;
    }
    json.open('{');
    for (size_t i = 0; i < row.size(); ++i) write(json.key(table.columns[i].key), row[i], origin);
    json.close('}');
  }
  json.close(table.is_map ? '}' : ']');
}

void write(JsonWriter& json, const Histogram& histogram) {
  json.open('[');
  for (const auto& [low, high, count] : histogram.buckets) {
    json.open('{').key(histogram.of_durations ? "low_ns" : "low").number(low);
    json.key(histogram.of_durations ? "high_ns" : "high").number(high).key("count").number(count).close('}');
  }
  json.close(']');
}

void write(JsonWriter& json, const Value& value, Time origin) {
  std::visit(
      Overloaded{[&](std::monostate) { json.literal("null"); },
                 [&](bool flag) { json.literal(flag ? "true" : "false"); },
                 [&](int64_t number) { json.number(number); }, [&](uint64_t number) { json.number(number); },
                 [&](double number) { json.number(number); }, [&](Identifier id) { json.number(id.number); },
                 [&](ByteCount size) { json.number(size.bytes); },
                 [&](Address address) { json.address(address.address); },
                 [&](Duration duration) { json.number(duration.count()); },
                 [&](Time time) { json.number((time - origin).count()); },
                 [&](const std::string& text) { json.text(text); },
                 [&](const std::vector<std::string>& texts) { json.texts(texts); },
                 [&](const CallStack& stack) {
                   json.open('[');
                   for (const NamedFrame& frame : stack) json.text(frame.name);
                   json.close(']');
                 },
                 [&](const Histogram& histogram) { write(json, histogram); },
                 [&](const std::shared_ptr<const Table>& table) { write(json, *table, origin); }},
      value.held);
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
  json.key("warnings").texts(report.warnings).close('}');
  return out + '\n';
}

std::string to_json(const Value& value, Time origin) {
  std::string out;
  JsonWriter json(out);
  write(json, value, origin);
  return out;
}

}  // namespace kreel
