#include "analyzer/query/rows/event_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analyzer/query/rows/field_columns.h"
#include "analyzer/query/rows/name_set.h"
#include "analyzer/query/rows/stack_cells.h"
#include "analyzer/replay/event_text/field_json.h"
#include "analyzer/replay/event_text/print_format.h"
#include "format/base/error.h"

namespace kreel::analyzer {
namespace {

// SQLite allows 2,000 columns.
constexpr size_t kMostColumns = 1990;

// The columns before and after the event's own fields. Each enum's last value is the number of columns.
enum Leading : uint8_t { kTime, kCpu, kPid, kTid, kComm, kEvent, kLeading };
enum Trailing : uint8_t { kFields, kPrinted, kStackId, kStack, kCgroup, kTrailing };

struct PlacedField {
  FieldColumn field;
  size_t column = 0;
};

struct TypeLayout {
  ChosenType chosen;
  std::vector<PlacedField> fields;
};

std::string_view suffix_of(CellKind kind) {
  constexpr std::array<std::string_view, 8> kSuffixes{"", "_int",  "_uint", "_address",
                                                      "", "_text", "",      "_bytes"};
  return kSuffixes[raw(kind)];
}

// Fields with the same name and kind share a column, unless they belong to the same event type.
void place_fields(std::vector<TypeLayout>& types, std::vector<RowColumn>& columns) {
  std::map<std::string, std::map<CellKind, std::vector<size_t>>> places;
  for (TypeLayout& type : types) {
    std::map<std::pair<std::string, CellKind>, size_t> repeats;
    for (FieldColumn& field : field_columns(*type.chosen.type)) {
      const std::string key = NameSet::key_of(field.name);
      std::vector<size_t>& shared = places[key][field.kind];
      const size_t repeat = repeats[{key, field.kind}]++;
      if (repeat == shared.size()) {
        shared.push_back(columns.size());
        columns.emplace_back(field.name, field.kind).is_sparse = true;
      }
      type.fields.push_back({std::move(field), shared[repeat]});
    }
    if (columns.size() + kTrailing > kMostColumns)
      throw Error(fmt::format("these events have over {} fields, too many for one table", kMostColumns));
  }

  NameSet common, names;
  // The last three are those that an export adds.
  for (const char* name : {"time_ns", "cpu", "pid", "tid", "comm", "event", "fields", "printed", "stack_id",
                           "stack", "cgroup", "host", "unix_ns", "warnings"})
    names.claim(common.claim(name));
  for (RowColumn& column : std::span(columns).subspan(kLeading)) {
    const bool has_several_kinds = places[NameSet::key_of(column.key)].size() > 1;
    column.key = names.claim(fmt::format("{}{}{}", common.has(column.key) ? "field_" : "", column.key,
                                         has_several_kinds ? suffix_of(column.kind) : ""));
  }
}

class EventRows {
 public:
  EventRows(Replay& replay, const RowRequest& request, const RowSink& sink)
      : replay_(replay),
        cpus_(request.limits.cpus),
        sink_(sink),
        stacks_(replay),
        cells_(request.columns.size()),
        trailing_(std::span(cells_).last(kTrailing)) {
    std::copy(request.columns.end() - kTrailing, request.columns.end(), wants_.begin());
  }

  struct Source {
    std::vector<const PlacedField*> fields;  // those that are wanted
    std::optional<PrintFormat> format;
    Time last_time = Time::min();
    Cpu last_cpu{};
    uint64_t ties = 0;  // events before this one with the same type, time and CPU
  };

  void add(const Event& event, Source& source) {
    if (cpus_ && !std::ranges::binary_search(*cpus_, event.cpu)) return;
    put(kTime, Cell::integer((event.time - replay_.origin()).count()));
    put(kCpu, Cell::of(event.cpu));
    put(kPid, Cell::of(event.task->pid));
    put(kTid, Cell::of(event.task->tid));
    put(kComm, Cell::text(event.task->comm.view()));
    put(kEvent, Cell::text(event.type->name));
    for (const PlacedField* placed : source.fields) put(placed->column, placed->field.read(event));
    fill_trailing(event, source);
    sink_({cells_, key_of(event, source)});
    for (const PlacedField* placed : source.fields) cells_[placed->column] = {};
  }

 private:
  // Assigning a whole Cell would load in wide pieces what was just stored in narrow ones, which stalls the
  // CPU.
  void put(size_t column, const Cell& cell) {
    Cell& place = cells_[column];
    place.kind = cell.kind;
    place.bits = cell.bits;
    place.bytes = {cell.bytes.data(), cell.bytes.size()};
  }

  static uint64_t key_of(const Event& event, Source& source) {
    source.ties = event.time == source.last_time && event.cpu == source.last_cpu ? source.ties + 1 : 0;
    source.last_time = event.time;
    source.last_cpu = event.cpu;
    const uint64_t place = uint64_t{raw(event.cpu)} << 32 | raw(event.type->id);
    return mix(mix(mix(0, place), source.ties), static_cast<uint64_t>(to_ns(event.time)));
  }

  void fill_trailing(const Event& event, Source& source) {
    if (wants_[kFields]) {
      fields_.clear();
      JsonWriter json(fields_);
      write_fields(json, event);
      trailing_[kFields] = {CellKind::json, 0, fields_};
    }
    if (wants_[kPrinted]) {
      if (!source.format) source.format.emplace(*event.type);
      text_.clear();
      source.format->append(text_, event);
      trailing_[kPrinted] = Cell::text(text_);
    }
    const size_t first = cells_.size() - kTrailing;
    put(first + kCgroup, cgroup_cell(*event.task));
    if (wants_[kStackId]) put(first + kStackId, stacks_.id(replay_.stacks().keep(event.stack)));
    if (wants_[kStack]) trailing_[kStack] = stacks_.folded(replay_.stacks().keep(event.stack));
  }

  Replay& replay_;
  const std::optional<std::vector<Cpu>>& cpus_;
  const RowSink& sink_;
  StackCells stacks_;
  std::vector<Cell> cells_;
  std::span<Cell> trailing_;
  std::array<bool, kTrailing> wants_{};
  std::string fields_, text_;
};

void read_events(const std::vector<TypeLayout>& types, Replay& replay, const RowRequest& request,
                 const RowSink& sink) {
  const RowLimits& limits = request.limits;
  EventRows rows(replay, request, sink);
  std::vector<EventRows::Source> sources(types.size());
  for (size_t i = 0; i < types.size(); ++i) {
    const TypeLayout& type = types[i];
    if (limits.events && !std::ranges::binary_search(*limits.events, type.chosen.type->name)) continue;
    for (const PlacedField& placed : type.fields) {
      if (request.columns[placed.column]) sources[i].fields.push_back(&placed);
    }
    type.chosen.subscribe(replay,
                          [&rows, &source = sources[i]](const Event& event) { rows.add(event, source); });
  }

  std::optional<std::vector<Cpu>> cpus = limits.cpus;
  if (!cpus && !replay.selection().cpus.empty()) {
    cpus = replay.selection().cpus;
    cpus->push_back(Cpu::none);
  }
  skip_unneeded_chunks(replay, std::move(cpus));
  replay.read_options().range = limited_range(replay, limits);
  replay.run();
}

}  // namespace

RowTable make_event_table(std::vector<ChosenType> chosen, FieldLayout layout) {
  const bool as_json = layout == FieldLayout::json;
  RowTable table{.name = "events",
                 .summary = "Samples of every type",
                 .columns = {{"time_ns", CellKind::integer, ColumnLimit::time},
                             {"cpu", CellKind::integer, ColumnLimit::cpu},
                             {"pid"},
                             {"tid"},
                             {"comm", CellKind::text},
                             {"event", CellKind::text, ColumnLimit::event,
                              as_json ? ColumnUse::always : ColumnUse::wide}}};
  std::vector<TypeLayout> types;
  for (ChosenType& one : chosen) types.push_back({std::move(one)});
  if (!as_json) place_fields(types, table.columns);
  table.columns.insert(
      table.columns.end(),
      {{"fields", CellKind::json, ColumnLimit::none, as_json ? ColumnUse::always : ColumnUse::sql_only},
       {"printed", CellKind::text, ColumnLimit::none, ColumnUse::sql_only},
       {"stack_id", CellKind::integer, ColumnLimit::none, ColumnUse::wide},
       {"stack", CellKind::text, ColumnLimit::none, ColumnUse::wide},
       {"cgroup", CellKind::text, ColumnLimit::none, ColumnUse::wide}});
  table.read = [types = std::move(types)](Replay& replay, const RowRequest& request, const RowSink& sink) {
    read_events(types, replay, request, sink);
    return Warnings{};
  };
  return table;
}

}  // namespace kreel::analyzer
