#include "analyzer/models/heap/freed_later.h"

#include <algorithm>

#include "analyzer/models/heap/heap_pairing.h"

namespace kreel::analyzer {
namespace {

struct Outstanding {
  FreedLater object;
  Time birth{};
};

std::vector<Outstanding> list_outstanding(const Heap& heap) {
  std::vector<Outstanding> all;
  const auto add = [&](const LiveObjects& objects, MemoryKind kind, Pid pid) {
    for (const auto& [address, object] : objects) all.push_back({{kind, pid, address}, object.birth});
  };
  add(heap.kernel, MemoryKind::other, Pid::unknown);
  add(heap.pages, MemoryKind::pages, Pid::unknown);
  add(heap.sampled, MemoryKind::sampled, Pid::unknown);
  for (const auto& [pid, process] : heap.processes) {
    if (!process.has_exited) add(process.objects, MemoryKind::process, pid);
  }
  return all;
}

bool is_still_there(const Heap& heap, const Outstanding& one) {
  const LiveObjects* objects = one.object.kind == MemoryKind::pages     ? &heap.pages
                               : one.object.kind == MemoryKind::sampled ? &heap.sampled
                                                                        : &heap.kernel;
  if (one.object.kind == MemoryKind::process) {
    const auto process = heap.processes.find(one.object.pid);
    if (process == heap.processes.end()) return false;
    objects = &process->second.objects;
  }
  const auto found = objects->find(one.object.address);
  return found != objects->end() && found->second.birth == one.birth;
}

}  // namespace

EventType make_freed_later_type() {
  EventType type{.name = "kreel:freed_later", .source = EventSource::note};
  type.add_field({.name = "kind", .c_type = "u64"});
  type.add_field({.name = "address", .c_type = "void *"});
  return type;
}

std::vector<FreedLater> find_freed_later(const TraceReader& trace, TimeRange range) {
  const MemoryEvents events = find_memory_events(trace.info(), {}, {});
  if (events.allocs.empty() || range.end > trace.status().end) return {};
  Replay replay(trace, {});
  const HeapPairing pairing(replay, events);
  std::vector<Outstanding> outstanding;
  const Duration never_again = kEndOfTime.time_since_epoch();
  replay.every(never_again, range.end, [&](Time /*end*/) { outstanding = list_outstanding(pairing.heap()); });
  replay.read_options().range.begin = range.begin;
  replay.run();

  std::vector<FreedLater> freed;
  for (const Outstanding& one : outstanding) {
    if (!is_still_there(pairing.heap(), one)) freed.push_back(one.object);
  }
  std::ranges::sort(freed);
  return freed;
}

}  // namespace kreel::analyzer
