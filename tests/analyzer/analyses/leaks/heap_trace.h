#pragma once

#include <gmock/gmock.h>

#include "analyzer/files/open/open_trace.h"
#include "analyzer/models/heap/leak_tracker.h"
#include "support/trace_builder.h"

namespace kreel::test {

using namespace analyzer;

// A trace of slab events. Objects are numbered, and each number has an address of its own.
class HeapTrace {
 public:
  HeapTrace() {
    trace.declare("kmem:kmalloc", "call_site:symbol ptr bytes_alloc");
    trace.declare("kmem:kfree", "ptr");
    trace.declare("kmem:kmem_cache_alloc", "call_site:symbol ptr bytes_alloc");
    trace.declare("kmem:kmem_cache_free", "ptr name:string");
    trace.declare(make_note_type(Note::task_exit));
  }

  static uint64_t address(uint64_t object) { return 0xffff888000000000 + 0x100 * object; }
  EventType& type(std::string_view name) {
    return *std::ranges::find(trace.info.types, name, &EventType::name);
  }

  void alloc(Duration time, uint64_t object, const std::string& function, uint64_t bytes = 64) {
    trace.at(time)
        .stack({"kmalloc", function})
        .add("kmem:kmalloc", {{"ptr", address(object)}, {"bytes_alloc", bytes}});
  }
  // `count` objects from `first` on, `step` apart.
  void alloc_many(Duration time, uint64_t first, int count, const std::string& function, Duration step = {},
                  uint64_t bytes = 64) {
    for (int i = 0; i < count; ++i) alloc(time + i * step, first++, function, bytes);
  }
  void free(Duration time, uint64_t object) { trace.at(time).add("kmem:kfree", {{"ptr", address(object)}}); }

  TraceBuilder trace;
};

inline LeakSummary summarize(const std::string& path, const LeakOptions& options = {},
                             Selection selection = {}) {
  const TraceReader reader = open_trace(path);
  Replay replay(reader, std::move(selection));
  LeakTracker& tracker = replay.model<LeakTracker>(options);
  replay.run();
  return tracker.summarize();
}

// "FUNCTION OBJECTS" for a leak, with the doubt after it for an uncertain row. The function is the outermost.
inline std::vector<std::string> rows(const LeakSummary& summary) {
  std::vector<std::string> lines;
  for (const auto* list : {&summary.leaks, &summary.uncertain}) {
    for (const Leak& leak : *list) {
      lines.push_back((leak.stack.empty() ? leak.event : leak.stack.back().name) + " " +
                      std::to_string(leak.objects) + (leak.doubt == Doubt::none ? "" : " ") +
                      std::string(to_string(leak.doubt)));
    }
  }
  return lines;
}

}  // namespace kreel::test
