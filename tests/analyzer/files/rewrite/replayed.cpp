#include "replayed.h"

#include <fmt/core.h>

#include "analyzer/files/open/open_trace.h"
#include "analyzer/replay/replay.h"

namespace kreel::test {

using namespace analyzer;

namespace {

std::string line_of(const Event& event) {
  std::string line = fmt::format("{} {} cpu={} {}/{}/{}", to_ns(event.time), event.type->name, raw(event.cpu),
                                 raw(event.task->pid), raw(event.task->tid), event.task->comm.view());
  for (const Field& field : event.type->fields) {
    line += " " + field.name + "=";
    if (field.holds_text()) {
      line += event.record.text(field);
      continue;
    }
    for (uint32_t i = 0; i < field.slot_count; ++i)
      line += fmt::format("{:#x},", event.record.element(field, i));
    const uint64_t address = event.record.integer(field);
    const Mapping* mapping =
        field.pointee == Pointee::symbol ? event.symbols->kernel_mapping(address) : nullptr;
    if (mapping == nullptr) continue;
    if (const Symbol* symbol = event.symbols->symbol(*mapping->module, mapping->offset_of(address)))
      line += symbol->name;
  }
  return line;
}

}  // namespace

std::vector<std::string> replayed(const std::string& path) {
  const TraceReader trace = open_trace(path);
  Replay replay(trace, {});
  std::vector<std::string> lines;
  std::vector<std::pair<size_t, StackId>> stacks;
  const auto on_event = [&](const Event& event) {
    stacks.emplace_back(lines.size(), replay.stacks().keep(event.stack));
    lines.push_back(line_of(event));
  };
  for (const EventType& type : trace.info().types) replay.on(type, on_event, Edges::include);
  replay.on_gap([&](const Gap& gap) { lines.push_back(describe(gap, Time{})); });
  replay.run();
  for (const auto& [line, stack] : stacks) lines[line] += " " + fold(replay.name(stack));
  lines.push_back(fmt::format("started={} begin={} observed={}..{} end={} complete={}",
                              to_ns(trace.info().start), to_ns(replay.origin()),
                              to_ns(replay.observed_begin()), to_ns(replay.observed_end()),
                              to_ns(replay.status().end), replay.status().complete));
  return lines;
}

}  // namespace kreel::test
