#include "distortion.h"

#include <fcntl.h>

#include "format/file/read/trace_reader.h"

namespace kreel::test {
namespace {

// Answers from the event that is being copied.
class Symbols final : public SymbolSource {
 public:
  const Mapping* kernel_mapping(uint64_t address) override { return source->kernel_mapping(address); }
  const Symbol* symbol(const Module& module, uint64_t offset) override {
    return source->symbol(module, offset);
  }
  std::optional<std::string_view> kernel_string(uint64_t address) override {
    return source->kernel_string(address);
  }

  SymbolSource* source = nullptr;
};

DistortedEvent copy_of(const Event& event) {
  const uint64_t* values = event.record.values;
  DistortedEvent copy{*event.type, event.cpu, *event.task, {values, values + event.type->slot_count}};
  for (const Field& field : event.type->fields) {
    if (!field.holds_text()) continue;
    copy.numbers[field.slot] = copy.texts.size();
    copy.texts.emplace_back(event.record.text(field));
  }
  for (const Stack* frame = event.stack; frame != nullptr; frame = frame->caller)
    copy.stack.push_back(*frame->location);
  return copy;
}

}  // namespace

void write_distorted(const std::string& source, const Distortion& distortion, const std::string& path) {
  const TraceReader trace = TraceReader::open(source);
  const TimeRange whole{trace.status().begin, trace.status().end};
  const auto moved = [&](Time time) { return distortion.of_time ? distortion.of_time(whole, time) : time; };
  TraceInfo info = trace.info();
  info.start = moved(whole.begin);
  if (distortion.of_info) distortion.of_info(info);

  const UniqueFd file = open_file(path, O_WRONLY | O_CREAT | O_TRUNC);
  DescriptorSink sink(file.get(), path);
  Symbols symbols;
  TraceWriter writer(sink, info, {.compression_level = 1, .symbols = &symbols});
  Cursor cursor = trace.read({});
  while (const auto step = cursor.next()) {
    for (const Event& event : step->events) {
      symbols.source = event.symbols;
      DistortedEvent copy = copy_of(event);
      if (distortion.of_event) distortion.of_event(copy);
      const std::vector<std::string_view> texts(copy.texts.begin(), copy.texts.end());
      const StackRef stack = writer.intern(copy.stack);
      writer.add({moved(event.time),
                  copy.cpu,
                  event.type->id,
                  &copy.task,
                  stack,
                  {copy.numbers.data(), texts.data()}});
    }
  }
  if (distortion.add) distortion.add(writer, moved(whole.end));
  writer.finish(moved(whole.end));
}

}  // namespace kreel::test
