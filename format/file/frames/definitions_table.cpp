#include "format/file/frames/definitions_table.h"

#include "format/file/frames/flat_table.h"
#include "schemas/definitions_generated.h"

namespace kreel {
namespace {

void read_stacks(TableReader& reader, const fb::Definitions& stored, Definitions& definitions) {
  const auto addresses = reader.list(stored.location_addresses());
  const auto mappings = reader.list(stored.location_mappings());
  const auto kinds = reader.list(stored.location_kinds());
  const auto locations = reader.list(stored.stack_locations());
  const auto callers = reader.list(stored.stack_callers());
  if (mappings.size() != addresses.size() || kinds.size() != addresses.size() ||
      callers.size() != locations.size()) {
    throw FormatError("the lists that define stacks differ in length");
  }
  for (uint32_t i = 0; i < addresses.size(); ++i) {
    definitions.locations.push_back(
        {addresses[i], mappings[i], checked_enum(kinds[i], LocationKind::user_return)});
  }
  for (uint32_t i = 0; i < locations.size(); ++i) definitions.stacks.push_back({locations[i], callers[i]});
}

auto write_symbol(flatbuffers::FlatBufferBuilder& builder, ModuleKey module, const Symbol& symbol) {
  const auto source = build_list(builder, symbol.source, [&](const SourceFrame& frame) {
    return fb::CreateSourceFrame(builder, builder.CreateString(frame.inlined),
                                 builder.CreateString(frame.file), frame.line);
  });
  return fb::CreateSymbol(builder, raw(module), symbol.start, symbol.size, builder.CreateString(symbol.name),
                          source, symbol.place);
}

Symbol read_symbol(TableReader& reader, const fb::Symbol& stored) {
  Symbol symbol{stored.start(), stored.size(), reader.text(stored.name()), {}, stored.place()};
  for (const fb::SourceFrame* frame : reader.list(stored.source())) {
    if (symbol.source.size() == limits::kInlineDepth)
      throw past_limit(limits::kInlineDepth, "source frames at an address");
    symbol.source.push_back({reader.text(frame->inlined()), reader.text(frame->file()), frame->line()});
  }
  return symbol;
}

}  // namespace

Bytes encode_definitions(const Definitions& definitions) {
  flatbuffers::FlatBufferBuilder builder;
  const auto tasks = build_list(builder, definitions.tasks, [&](const Definitions::TaskEntry& entry) {
    const Task& task = entry.task;
    const std::string_view comm = task.comm.view();
    return fb::CreateTask(builder, raw(task.pid), raw(task.tid), to_ns(task.birth),
                          builder.CreateString(comm.data(), comm.size()), task.is_32_bit, entry.cgroup);
  });
  const auto cgroups = build_list(builder, definitions.cgroups, [&](const Cgroup& cgroup) {
    return fb::CreateCgroup(builder, builder.CreateString(cgroup.path()),
                            builder.CreateString(cgroup.container()), builder.CreateString(cgroup.pod()));
  });
  const auto modules = build_list(builder, definitions.modules, [&](const Module& module) {
    return fb::CreateModule(builder, raw(module.key), static_cast<fb::ModuleKind>(module.kind),
                            builder.CreateString(module.name), builder.CreateString(module.build_id));
  });
  std::vector<fb::Mapping> mappings;
  for (const auto& entry : definitions.mappings)
    mappings.emplace_back(entry.start, entry.end, entry.offset, entry.module);
  const auto symbols = build_list(builder, definitions.symbols, [&](const auto& entry) {
    return write_symbol(builder, entry.module, entry.symbol);
  });
  const auto strings = build_list(builder, definitions.kernel_strings, [&](const auto& entry) {
    return fb::CreateKernelString(builder, entry.address, builder.CreateString(entry.text));
  });
  const auto& locations = definitions.locations;
  const auto& stacks = definitions.stacks;
  return finish_table(
      builder, fb::CreateDefinitions(
                   builder, definitions.ordinal, tasks, modules, builder.CreateVectorOfStructs(mappings),
                   build_list(builder, locations, [](const auto& entry) { return entry.address; }),
                   build_list(builder, locations, [](const auto& entry) { return entry.mapping; }),
                   build_list(builder, locations,
                              [](const auto& entry) { return static_cast<fb::LocationKind>(entry.kind); }),
                   build_list(builder, stacks, [](const auto& entry) { return entry.location; }),
                   build_list(builder, stacks, [](const auto& entry) { return entry.caller_distance; }),
                   symbols, strings, cgroups));
}

Definitions decode_definitions(ByteSpan table) {
  TableReader reader(table);
  const auto& stored = reader.root<fb::Definitions>();
  Definitions definitions{.ordinal = stored.ordinal()};
  for (const fb::Task* task : reader.list(stored.tasks())) {
    definitions.tasks.push_back({{Pid{task->pid()}, Tid{task->tid()}, checked_time(task->birth()),
                                  Comm(reader.text(task->comm())), task->is_32_bit()},
                                 task->cgroup_number()});
  }
  for (const fb::Cgroup* cgroup : reader.list(stored.cgroups())) {
    if (definitions.cgroups.size() == limits::kFrameCgroups)
      throw past_limit(limits::kFrameCgroups, "cgroups in a frame");
    definitions.cgroups.emplace_back(reader.text(cgroup->path()), reader.text(cgroup->container()),
                                     reader.text(cgroup->pod()));
  }
  for (const fb::Module* module : reader.list(stored.modules())) {
    definitions.modules.push_back({ModuleKey{module->key()}, checked_enum(module->kind(), ModuleKind::jit),
                                   reader.text(module->name()), reader.text(module->build_id())});
  }
  for (const fb::Mapping* mapping : reader.list(stored.mappings())) {
    definitions.mappings.push_back(
        {mapping->start(), mapping->end(), mapping->offset(), mapping->module_number()});
  }
  read_stacks(reader, stored, definitions);
  for (const fb::Symbol* symbol : reader.list(stored.symbols())) {
    definitions.symbols.push_back({ModuleKey{symbol->module_key()}, read_symbol(reader, *symbol)});
  }
  for (const fb::KernelString* string : reader.list(stored.kernel_strings())) {
    definitions.kernel_strings.push_back({string->address(), reader.text(string->text())});
  }
  return definitions;
}

}  // namespace kreel
