// Which events of a trace allocate and which free, and where each keeps its address and size.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/model/trace_info.h"
#include "format/recording/selectors/filter.h"

namespace kreel::analyzer {

enum class MemoryKind : uint8_t {
  slab,     // kmalloc and caches
  percpu,   // per-CPU areas
  pages,    // identified by page frame number
  process,  // each process has addresses of its own
  other,    // kernel objects that the user's selectors describe
};
inline constexpr size_t kMemoryKinds = 5;

struct MemoryEvent {
  const EventType* type = nullptr;
  MemoryKind kind = MemoryKind::other;
  bool is_standard = false;  // kreel knows it by name; false for a user-defined event
  const Field* address = nullptr;
  // The filter from --alloc or --free. The one used for recording is in `type`.
  std::optional<Filter> filter;
  std::string filter_text;
};

struct AllocEvent : MemoryEvent {
  // False for an event that --alloc left out. It still shows that an address was used again.
  bool is_wanted = true;
  const Field* size = nullptr;
  bool size_is_order = false;
  uint64_t size_unit = 1;
  const Field* call_site = nullptr;
  const Field* cache = nullptr;

  // A return probe has the address, and the probe on the function's entry the arguments.
  struct Entry {
    const EventType* type = nullptr;
    const Field* size = nullptr;
    const Field* count = nullptr;        // calloc's
    const Field* old_address = nullptr;  // realloc's
  } entry;

  bool has_size() const { return size != nullptr || entry.size != nullptr; }
};

struct FreeEvent : MemoryEvent {
  const Field* cache = nullptr;
  const Field* rcu_head = nullptr;  // kfree_rcu: `address` may be the head's offset in the object
  const Field* count = nullptr;     // a bulk free: `address` is an array with this many entries
};

struct MemoryEvents {
  std::vector<AllocEvent> allocs;
  std::vector<FreeEvent> frees;

  // Whether `free` is one of the ways in which memory of this kind is given back.
  bool releases(const FreeEvent& free, MemoryKind kind) const;
};

// Finds the standard events and those recorded with role=. The selectors in `allocs`, if any, choose the
// allocations to report, and those in `frees` add free events. Throws UsageError for a bad selector.
MemoryEvents find_memory_events(const TraceInfo& info, const std::vector<std::string>& allocs,
                                const std::vector<std::string>& frees);

}  // namespace kreel::analyzer
