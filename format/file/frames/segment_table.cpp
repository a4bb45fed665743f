#include "format/file/frames/segment_table.h"

#include "format/file/frames/flat_table.h"
#include "schemas/segment_generated.h"

namespace kreel {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;
using StoredProperties = flatbuffers::Vector<flatbuffers::Offset<fb::Property>>;

// Far above any real number of attributes or settings. The limit is needed because lookups are linear.
constexpr uint32_t kMostProperties = 4096;

template <typename Id>
auto build_ids(Builder& builder, const std::vector<Id>& ids) {
  return build_list(builder, ids, [](Id id) { return raw(id); });
}

auto build_texts(Builder& builder, const std::vector<std::string>& texts) {
  return build_list(builder, texts, [&](const std::string& text) { return builder.CreateString(text); });
}

auto build_properties(Builder& builder, const Properties& properties) {
  return build_list(builder, properties, [&](const Properties::Entry& entry) {
    return fb::CreateProperty(builder, builder.CreateString(entry.first), builder.CreateString(entry.second));
  });
}

auto build_type(Builder& builder, const EventType& type) {
  const auto fields = build_list(builder, type.fields, [&](const Field& field) {
    return fb::CreateField(builder, builder.CreateString(field.name), builder.CreateString(field.c_type),
                           static_cast<fb::FieldKind>(field.kind), field.element_size, field.is_signed,
                           static_cast<fb::Pointee>(field.pointee), field.slot_count);
  });
  return fb::CreateEventType(
      builder, builder.CreateString(type.name), static_cast<fb::EventSource>(type.source), fields,
      builder.CreateString(type.print_format), builder.CreateString(type.selector),
      builder.CreateString(type.filter), build_properties(builder, type.attributes), type.whole_machine);
}

Properties read_properties(TableReader& reader, const StoredProperties* stored) {
  Properties properties;
  const auto list = reader.list(stored);
  if (list.size() > kMostProperties) throw past_limit(kMostProperties, "settings in a list");
  for (const fb::Property* property : list) {
    properties.set(reader.text(property->name()), reader.text(property->value()));
  }
  return properties;
}

Field read_field(TableReader& reader, const fb::Field& stored) {
  Field field{.name = reader.text(stored.name()),
              .c_type = reader.text(stored.c_type()),
              .kind = checked_enum(stored.kind(), FieldKind::bytes),
              .element_size = stored.element_size(),
              .is_signed = stored.is_signed(),
              .pointee = checked_enum(stored.pointee(), Pointee::string),
              .slot_count = stored.slot_count()};
  if (field.slot_count > limits::kSlotsPerType) throw past_limit(limits::kSlotsPerType, "slots in a type");
  if (field.slot_count == 0 || (field.slot_count > 1 && field.kind != FieldKind::integers) ||
      field.element_size > 8 || !std::has_single_bit(field.element_size)) {
    throw FormatError("a field has an impossible size");
  }
  return field;
}

EventType read_type(TableReader& reader, const fb::EventType& stored) {
  EventType type{.name = reader.text(stored.name()),
                 .source = checked_enum(stored.source(), EventSource::note),
                 .print_format = reader.text(stored.print_format()),
                 .selector = reader.text(stored.selector()),
                 .filter = reader.text(stored.filter()),
                 .attributes = read_properties(reader, stored.attributes()),
                 .whole_machine = stored.whole_machine()};
  for (const fb::Field* field : reader.list(stored.fields())) {
    type.add_field(read_field(reader, *field));
    if (type.slot_count > limits::kSlotsPerType) throw past_limit(limits::kSlotsPerType, "slots in a type");
  }
  return type;
}

std::vector<Cpu> read_cpus(TableReader& reader, const flatbuffers::Vector<uint32_t>* stored) {
  std::vector<Cpu> cpus;
  for (const uint32_t cpu : reader.list(stored)) cpus.push_back(checked_cpu(cpu));
  if (cpus.size() > limits::kCpus) throw past_limit(limits::kCpus, "CPUs");
  return cpus;
}

Scope read_scope(TableReader& reader, const fb::Scope& stored) {
  Scope scope{.cpus = read_cpus(reader, stored.cpus()), .cgroup = reader.text(stored.cgroup())};
  for (const int32_t pid : reader.list(stored.pids())) scope.pids.push_back(Pid{pid});
  for (const int32_t tid : reader.list(stored.tids())) scope.tids.push_back(Tid{tid});
  return scope;
}

}  // namespace

Bytes encode_segment(const TraceInfo& info) {
  Builder builder;
  const auto wall_clock =
      fb::CreateWallClock(builder, to_ns(info.wall_clock.time), info.wall_clock.unix_ns,
                          info.wall_clock.utc_offset_seconds, builder.CreateString(info.wall_clock.zone));
  const auto scope =
      fb::CreateScope(builder, build_ids(builder, info.scope.cpus), build_ids(builder, info.scope.pids),
                      build_ids(builder, info.scope.tids), builder.CreateString(info.scope.cgroup));
  const auto types =
      build_list(builder, info.types, [&](const EventType& type) { return build_type(builder, type); });
  return finish_table(
      builder,
      fb::CreateSegment(builder, builder.CreateString(info.writer), builder.CreateString(info.host),
                        builder.CreateString(info.kernel_release), builder.CreateString(info.architecture),
                        builder.CreateString(info.clock), build_texts(builder, info.command_line),
                        build_texts(builder, info.presets), to_ns(info.start), wall_clock,
                        build_ids(builder, info.cpus), scope, info.pid_namespace, raw(info.recorder_pid),
                        build_properties(builder, info.settings), types));
}

TraceInfo decode_segment(ByteSpan table) {
  TableReader reader(table);
  const auto& stored = reader.root<fb::Segment>();
  TraceInfo info{.writer = reader.text(stored.writer()),
                 .host = reader.text(stored.host()),
                 .kernel_release = reader.text(stored.kernel_release()),
                 .architecture = reader.text(stored.architecture()),
                 .clock = reader.text(stored.clock()),
                 .start = checked_time(stored.start()),
                 .cpus = read_cpus(reader, stored.cpus()),
                 .pid_namespace = stored.pid_namespace(),
                 .recorder_pid = Pid{stored.recorder_pid()},
                 .settings = read_properties(reader, stored.settings())};
  for (const auto* word : reader.list(stored.command_line())) info.command_line.push_back(reader.text(word));
  for (const auto* name : reader.list(stored.presets())) info.presets.push_back(reader.text(name));
  if (const fb::WallClock* clock = stored.wall_clock()) {
    info.wall_clock = {checked_time(clock->time()), to_ns(checked_time(clock->unix_ns())),
                       clock->utc_offset_seconds(), reader.text(clock->zone())};
  }
  if (stored.scope() != nullptr) info.scope = read_scope(reader, *stored.scope());

  const auto types = reader.list(stored.types());
  if (types.size() > limits::kEventTypes) throw past_limit(limits::kEventTypes, "event types");
  for (const fb::EventType* type : types) info.add_type(read_type(reader, *type));
  return info;
}

}  // namespace kreel
