#include "random_trace.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <algorithm>
#include <ostream>
#include <random>
#include <thread>

#include "format/base/error.h"
#include "format/base/printable.h"

namespace kreel::test {
namespace {

constexpr uint64_t kKernel = 0xffffffff81000000;
constexpr uint64_t kFunctionSize = 64;

// Every other function of every module has a name, which says where it is.
class MadeUpSymbols final : public SymbolSource {
 public:
  const Mapping* kernel_mapping(uint64_t address) override {
    return kernel_.contains(address) ? &kernel_ : nullptr;
  }
  const Symbol* symbol(const Module& module, uint64_t offset) override {
    const uint64_t number = offset / kFunctionSize;
    symbol_ = {number * kFunctionSize, kFunctionSize, fmt::format("{}_{}", module.name, number)};
    return number % 2 == 0 ? &symbol_ : nullptr;
  }
  std::optional<std::string_view> kernel_string(uint64_t address) override {
    return text_ = fmt::format("text at {:x}", address);
  }

 private:
  Mapping kernel_{kKernel, kKernel + 0x4000, 0,
                  std::make_shared<const Module>(Module{ModuleKey{1}, ModuleKind::kernel, "kernel"})};
  Symbol symbol_;
  std::string text_;
};

std::string spell(const Location& location, SymbolSource& symbols) {
  const Mapping* mapping = location.mapping;
  const Symbol* symbol =
      mapping != nullptr ? symbols.symbol(*mapping->module, location.symbol_offset()) : nullptr;
  return fmt::format(" <{:x} {} {} {}>", location.address, raw(location.kind),
                     mapping != nullptr ? mapping->module->name + mapping->module->build_id : "",
                     symbol != nullptr ? symbol->name : "");
}

std::string spell(const EventType& type, const Task& task, const Record& record, SymbolSource& symbols) {
  std::string text = fmt::format("{} {}/{}/{}/{}", type.name, raw(task.pid), raw(task.tid), to_ns(task.birth),
                                 task.comm.view());
  for (const Field& field : type.fields) {
    for (uint32_t i = 0; i < field.slot_count; ++i) {
      text += field.holds_text() ? " '" + std::string(record.text(field)) + "'"
                                 : fmt::format(" {:x}", record.element(field, i));
    }
    if (field.pointee == Pointee::string) text += symbols.kernel_string(record.integer(field)).value_or("?");
    if (field.pointee == Pointee::symbol)
      text += spell({record.integer(field), symbols.kernel_mapping(record.integer(field))}, symbols);
  }
  return text;
}

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {
    for (uint64_t i = 0; i < 3; ++i) {
      const auto module = std::make_shared<const Module>(
          Module{ModuleKey{10 + i}, ModuleKind::file, fmt::format("/lib/{}.so", i), bytes(20)});
      spaces_.push_back({i, {{0x1000, 0x2000, i * 0x1000, module}}});
    }
    for (int32_t i = 0; i < 12; ++i)
      tasks_.push_back({Pid{i / 3}, Tid{i - 1}, time_from_ns(i % 2), Comm(bytes(15))});
  }

  uint64_t below(uint64_t limit) { return random_() % limit; }

  std::string bytes(size_t most) {
    std::string text(below(most + 1), '\0');
    for (char& c : text) c = static_cast<char>(below(4) == 0 ? 0 : random_());
    return text;
  }

  EventType make_type(size_t number) {
    EventType type{
        .name = fmt::format("test:type{}", number), .print_format = bytes(9), .selector = "s", .filter = "f"};
    type.attributes.set("key", bytes(4));
    for (uint64_t i = 0, count = below(9); i < count; ++i) {
      Field field{
          .name = fmt::format("f{}", i), .c_type = "t", .kind = static_cast<FieldKind>(below(2) * below(4))};
      if (field.kind == FieldKind::integers) field.slot_count = 1 + below(5);
      if (field.kind == FieldKind::integer && below(4) == 0) field.pointee = static_cast<Pointee>(below(3));
      type.add_field(field);
    }
    habits_.emplace_back();
    for (uint32_t slot = 0; slot < type.slot_count; ++slot) habits_.back().push_back(below(8));
    return type;
  }

  PlainEvent write(TraceWriter& writer, const EventType& type, Time time, Cpu cpu) {
    const Task& task = tasks_[below(4) == 0 ? below(tasks_.size()) : raw(cpu) % tasks_.size()];
    std::vector<uint64_t> values;
    for (const uint64_t habit : habits_[raw(type.id)]) values.push_back(number(habit, task, values));
    std::vector<std::string> texts;
    for (const Field& field : type.fields) {
      if (field.pointee != Pointee::none) values[field.slot] = kKernel - 0x100 + below(0x50) * 0x33;
      if (!field.holds_text()) continue;
      texts.push_back(values[field.slot] % 3 == 0 ? bytes(40) : std::string("\x7f\0\0\1", 4));
      values[field.slot] = texts.size() - 1;
    }
    const std::vector<std::string_view> strings(texts.begin(), texts.end());
    const Record record{values.data(), strings.data()};
    PlainEvent plain{time, cpu, spell(type, task, record, symbols)};
    const StackRef stack = write_stack(writer, plain.rest);
    writer.add({time, cpu, type.id, &task, stack, record});
    return plain;
  }

  MadeUpSymbols symbols;

 private:
  // Each habit suits another coding.
  uint64_t number(uint64_t habit, const Task& task, const std::vector<uint64_t>& earlier) {
    const uint64_t last = earlier.empty() ? 7 : earlier.back();
    const std::array<uint64_t, 8> choices{~uint64_t{4},
                                          random_(),
                                          counter_ += below(3),
                                          kKernel + (below(50) << 12),
                                          static_cast<uint64_t>(raw(task.tid)),
                                          last,
                                          last * 0x9e3779b97f4a7c15,
                                          below(2) << 63};
    return below(200) == 0 && habit != 0 ? random_() : choices[habit];
  }

  StackRef write_stack(TraceWriter& writer, std::string& spelled) {
    std::vector<uint64_t> kernel(below(4)), user(below(3));
    const AddressSpace* space = below(5) == 0 ? nullptr : &spaces_[below(spaces_.size())];
    for (uint64_t& address : kernel) {
      address = kKernel - 0x20 + below(6) * 0x30;
      spelled += spell({address, symbols.kernel_mapping(address)}, symbols);
    }
    for (uint64_t& address : user) {
      address = 0xfc0 + below(4) * 0x40;
      const LocationKind kind = &address == user.data() ? LocationKind::user : LocationKind::user_return;
      spelled += spell({address, space != nullptr ? space->find(address) : nullptr, kind}, symbols);
    }
    return writer.intern(CallChain{kernel, user, space});
  }

  std::mt19937_64 random_;
  std::vector<AddressSpace> spaces_;
  std::vector<Task> tasks_;
  std::vector<std::vector<uint64_t>> habits_;
  uint64_t counter_ = 0;
};

Readback read_all(const TraceReader& reader, ReadOptions options) {
  Readback back;
  Cursor cursor = reader.read(std::move(options));
  Time now{};
  const auto reach = [&](Time time) { back.in_order = std::exchange(now, time) <= time && back.in_order; };
  while (const auto step = cursor.next()) {
    if (step->gap != nullptr) {
      back.gaps.push_back(*step->gap);
      reach(step->gap->begin);
    }
    for (const Event& event : step->events) {
      back.events.push_back(
          {event.time, event.cpu, spell(*event.type, *event.task, event.record, *event.symbols)});
      for (const Stack* frame = event.stack; frame != nullptr; frame = frame->caller) {
        back.events.back().rest += spell(*frame->location, *event.symbols);
      }
      reach(event.time);
    }
  }
  back.status = cursor.status();
  return back;
}

}  // namespace

void PrintTo(const PlainEvent& event, std::ostream* out) {
  *out << to_ns(event.time) << " cpu " << raw(event.cpu) << " " << printable(event.rest);
}

Bytes MemorySink::file() const {
  Bytes bytes;
  append(bytes, bytes_of(file_header));
  for (const StoredFrame& frame : frames) append(bytes, frame.bytes);
  return bytes;
}

size_t MemorySink::offset_of(size_t frame) const {
  size_t offset = sizeof file_header;
  for (size_t i = 0; i < frame; ++i) offset += frames[i].bytes.size();
  return offset;
}

RandomTrace::RandomTrace(uint64_t seed, RandomTraceShape shape) {
  Generator generator(seed);
  TraceInfo given{.writer = "test",
                  .host = generator.bytes(8),
                  .command_line = {"a", ""},
                  .start = time_from_ns(1'000'000 + static_cast<int64_t>(generator.below(uint64_t{1} << 60))),
                  .wall_clock = {time_from_ns(5), 1234, -3600, "X"},
                  .scope = {{Cpu{3}}, {Pid{4}}, {Tid{5}}, "/group"}};
  for (uint32_t i = 0, count = 1 + generator.below(7); i < count; ++i) given.cpus.push_back(Cpu{i * i});
  const size_t type_count = 1 + generator.below(5);
  for (size_t i = 0; i < type_count; ++i) given.add_type(generator.make_type(i));
  TraceWriter writer(sink, given,
                     {.chunk_bytes = shape.chunk_bytes,
                      .segment_bytes = shape.segment_bytes,
                      .symbols = &generator.symbols});
  info = writer.info();

  // As a recorder does: in rounds, one CPU after another, with some events ahead of the next watermark.
  Time watermark = info.start;
  while (events.size() < shape.events) {
    const uint64_t length = generator.below(3) == 0 ? 8 : 100'000;  // a short round is full of ties
    for (const Cpu cpu : info.cpus) {
      for (uint64_t count = generator.below(shape.events / 20); count > 0; --count) {
        const bool is_late =
            shape.with_late_events && generator.below(100) == 0 && watermark > info.start + Duration{9999};
        const Duration offset{static_cast<int64_t>(generator.below(is_late ? 9999 : length + length / 4))};
        late += is_late ? 1 : 0;
        const Time time = is_late ? watermark - offset - Duration{1} : watermark + offset;
        events.push_back(generator.write(writer, info.types[generator.below(type_count)], time, cpu));
      }
    }
    if (generator.below(3) == 0) {
      gaps.push_back({watermark + Duration{1},
                      watermark + Duration{length},
                      info.cpus[0],
                      GapReason::lost,
                      9,
                      {{TypeId{0}, 9}}});
      writer.add_gap(gaps.back());
    }
    writer.advance(watermark += Duration{length});
    if (generator.below(4) == 0) writer.flush();
  }
  end = watermark + Duration{1'000'000};
  writer.finish(end);
  std::ranges::stable_sort(events, {},
                           [](const PlainEvent& event) { return std::pair(event.time, event.cpu); });
}

TraceReader open_bytes(ByteSpan file) {
  UniqueFd fd = open_scratch_file();
  write_all(fd.get(), file, "a test's trace");
  return {std::move(fd), "test.kreel"};
}

Readback read_back(ByteSpan file, Via via, ReadOptions options) {
  if (via == Via::file) return read_all(open_bytes(file), std::move(options));
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) throw SystemError("cannot make a pipe");
  const std::jthread feeder([file, fd = UniqueFd(ends[1])]() mutable {
    const UniqueFd owned = std::move(fd);
    // Odd pieces, so that headers are split across reads. The reader may hang up early.
    for (ssize_t sent = 0; !file.empty() && sent >= 0; file = file.subspan(std::max<ssize_t>(sent, 0))) {
      sent = ::send(owned.get(), file.data(), std::min<size_t>(file.size(), 1237), MSG_NOSIGNAL);
    }
  });
  return read_all(TraceReader(UniqueFd(ends[0]), "test.kreel"), std::move(options));
}

}  // namespace kreel::test
