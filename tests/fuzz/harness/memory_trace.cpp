#include "harness/memory_trace.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "harness/target.h"

namespace kreel::fuzz {
namespace {

struct Hash {
  void add(uint64_t number) { value = (value ^ number) * 0x100000001b3 + 1; }
  void add(std::string_view text) { add(std::hash<std::string_view>()(text)); }

  uint64_t value = 0;
};

bool asks_for(const ReadOptions& options, const Event& event) {
  return options.range.contains(event.time) && (options.types.empty() || options.types[raw(event.type->id)]);
}

}  // namespace

UniqueFd memory_file(ByteSpan bytes) {
  UniqueFd file(::memfd_create("input", MFD_CLOEXEC));
  expect(static_cast<bool>(file), "a file can be made in memory");
  write_all_at(file.get(), bytes, 0, "input");
  return file;
}

TraceReader open_as_file(ByteSpan bytes) { return {memory_file(bytes), "input"}; }

TraceReader open_as_pipe(ByteSpan bytes) {
  constexpr int kRoom = 1 << 20;
  int ends[2];
  expect(::pipe2(ends, O_CLOEXEC) == 0 && ::fcntl(ends[1], F_SETPIPE_SZ, kRoom) >= kRoom,
         "a pipe can be made");
  UniqueFd out(ends[0]), in(ends[1]);
  write_all(in.get(), bytes.first(std::min<size_t>(bytes.size(), kRoom)), "input");
  in.reset();
  return {std::move(out), "input"};
}

bool is_quick_to_replay(const TraceReader& file) {
  constexpr uint64_t kMostEvents = 5000;
  uint64_t events = 0;
  // The index could understate them, so the chunks themselves are asked.
  Cursor cursor = file.read({.types = {false}, .on_chunk = [&](Time, Time, const ChunkSummary& summary) {
                               for (const TypeCount& type : summary.types) events += type.count;
                             }});
  while (cursor.next()) continue;
  return events <= kMostEvents;
}

uint64_t digest(const Event& event, const ReadOptions& options) {
  Hash hash;
  hash.add(to_ns(event.time));
  hash.add(raw(event.cpu));
  hash.add(event.type->name);
  hash.add(raw(event.task->tid));
  hash.add(event.task->comm.view());
  for (const Field& field : event.type->fields) {
    if (!options.slots.empty() && !options.slots[raw(event.type->id)][field.slot]) continue;
    field.holds_text() ? hash.add(event.record.text(field)) : hash.add(event.record.integer(field));
  }
  for (const Stack* frame = event.stack; frame != nullptr; frame = frame->caller) {
    const Location& location = *frame->location;
    hash.add(location.address);
    if (location.mapping == nullptr) continue;
    hash.add(location.mapping->module->name);
    const Symbol* symbol = event.symbols->symbol(*location.mapping->module, location.symbol_offset());
    expect(symbol == nullptr || symbol->contains(location.symbol_offset()), "a symbol holds what it names");
  }
  return hash.value;
}

Reading read_through(const TraceReader& trace, const ReadOptions& options, const ReadOptions& counted) {
  Reading reading;
  Hash hash;
  Time latest{};
  Cursor cursor = trace.read(options);
  while (const auto step = cursor.next()) {
    for (const Event& event : step->events) {
      expect(asks_for(options, event), "only what was asked for is read");
      reading.is_in_order &= std::exchange(latest, event.time) <= event.time;
      if (!asks_for(counted, event)) continue;
      ++reading.events;
      hash.add(digest(event, counted));
    }
  }
  reading.digest = hash.value;
  reading.is_damaged = cursor.status().damage_count > 0;
  return reading;
}

}  // namespace kreel::fuzz
