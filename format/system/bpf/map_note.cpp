#include "format/system/bpf/map_note.h"

#include <algorithm>

#include "format/base/limits.h"
#include "format/base/past_limit.h"
#include "format/file/codec/varint.h"

namespace kreel {
namespace {

constexpr std::string_view kTypeName = "kreel:bpf_map";

void put_text(Bytes& data, std::string_view text) {
  put_varint(data, text.size());
  append(data, as_byte_span(text));
}

std::string take_text(ByteReader& reader) { return std::string(as_text(reader.take(reader.varint()))); }

BpfCell take_cell(ByteReader& reader, BpfFieldKind kind) {
  if (kind == BpfFieldKind::unsigned_number || kind == BpfFieldKind::address) return reader.varint();
  if (kind == BpfFieldKind::signed_number) return static_cast<int64_t>(unzigzag(reader.varint()));
  if (kind == BpfFieldKind::real) return std::bit_cast<double>(reader.varint());
  return take_text(reader);
}

// Each cell takes at least a byte, so the size of the data limits the number of cells.
std::vector<BpfCell> take_cells(ByteReader& reader, const std::vector<BpfField>& fields) {
  std::vector<BpfCell> cells;
  for (const BpfField& field : fields) {
    for (size_t i = 0; i < field.cells(); ++i) cells.push_back(take_cell(reader, field.kind));
  }
  return cells;
}

uint32_t take_at_most(ByteReader& reader, size_t most) {
  const uint64_t number = reader.varint();
  if (number > most) throw FormatError("a number in a BPF map is out of range");
  return static_cast<uint32_t>(number);
}

std::vector<BpfField> take_fields(ByteReader& reader) {
  const uint64_t count = reader.varint();
  if (count > bpf_limits::kFields) throw past_limit(bpf_limits::kFields, "fields in a key or a value");
  std::vector<BpfField> fields(count);
  for (BpfField& field : fields) {
    field.name = as_text(reader.take(take_at_most(reader, bpf_limits::kNameBytes)));
    field.kind = static_cast<BpfFieldKind>(take_at_most(reader, raw(BpfFieldKind::bytes)));
    field.length = take_at_most(reader, field.is_integer() ? bpf_limits::kRoundBytes : 0);
  }
  return fields;
}

}  // namespace

EventType make_map_note_type() {
  EventType type{.name = std::string(kTypeName), .source = EventSource::note};
  const auto add_text = [&](const char* name, const char* c_type, FieldKind kind) {
    type.add_field({.name = name, .c_type = c_type, .kind = kind, .element_size = 1});
  };
  add_text("name", "__data_loc char[]", FieldKind::string);
  add_text("kind", "__data_loc char[]", FieldKind::string);
  add_text("data", "__data_loc u8[]", FieldKind::bytes);
  type.add_field({.name = "cut_short", .c_type = "u64"});
  type.add_field({.name = "age_ns", .c_type = "u64"});
  type.print_format = R"("name=%s kind=%s cut_short=%llu", __get_str(name), __get_str(kind), REC->cut_short)";
  return type;
}

bool is_map_note(const EventType& type) {
  return type.name == kTypeName && type.fields == make_map_note_type().fields;
}

MapNote MapNote::from(const Record& record) {
  const auto text = [&](size_t slot) { return record.strings[record.values[slot]]; };
  const ByteSpan data = as_byte_span(text(2));
  return {.name = std::string(text(0).substr(0, bpf_limits::kNameBytes)),
          .kind = std::string(text(1).substr(0, bpf_limits::kNameBytes)),
          .is_cut_short = record.values[3] != 0,
          .age = Duration{std::clamp<int64_t>(static_cast<int64_t>(record.values[4]), 0, to_ns(kEndOfTime))},
          .data = {data.begin(), data.end()}};
}

Time MapNote::read_at(Time time) const { return std::max(time - age, Time{}); }

BpfMap MapNote::decode(Time time) const {
  BpfMap map{.name = name, .kind = kind, .time = read_at(time), .is_cut_short = is_cut_short};
  ByteReader reader(data);
  map.layout.key = take_fields(reader);
  map.layout.value = take_fields(reader);
  map.layout.is_per_cpu = take_at_most(reader, 1) == 1;
  if (map.layout.value.empty()) throw FormatError("a BPF map has no value");
  while (reader.remaining() > 0) {
    BpfEntry& entry = map.entries.emplace_back();
    entry.key = take_cells(reader, map.layout.key);
    entry.value = take_cells(reader, map.layout.value);
    if (map.layout.is_per_cpu) entry.cpu = Cpu{take_at_most(reader, limits::kCpus - 1)};
  }
  return map;
}

MapRecord::MapRecord(const MapNote& note)
    : slots_{0, 1, 2, note.is_cut_short, static_cast<uint64_t>(note.age.count())},
      texts_{note.name, note.kind, as_text(note.data)} {}

void append_layout(Bytes& data, const BpfLayout& layout) {
  for (const std::vector<BpfField>* fields : {&layout.key, &layout.value}) {
    put_varint(data, fields->size());
    for (const BpfField& field : *fields) {
      put_text(data, std::string_view(field.name).substr(0, bpf_limits::kNameBytes));
      put_varint(data, raw(field.kind));
      put_varint(data, field.length);
    }
  }
  put_varint(data, layout.is_per_cpu);
}

void append_cell(Bytes& data, const BpfCell& cell) {
  if (const auto* count = std::get_if<uint64_t>(&cell)) {
    put_varint(data, *count);
  } else if (const auto* number = std::get_if<int64_t>(&cell)) {
    put_varint(data, zigzag(static_cast<uint64_t>(*number)));
  } else if (const auto* real = std::get_if<double>(&cell)) {
    put_varint(data, std::bit_cast<uint64_t>(*real));
  } else {
    put_text(data, std::get<std::string>(cell));
  }
}

}  // namespace kreel
