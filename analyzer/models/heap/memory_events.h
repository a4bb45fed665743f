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
  sampled,  // kernel memory of any kind, as the recorder's BPF programs follow a sample of it
};
inline constexpr size_t kMemoryKinds = 6;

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
  const Field* requested = nullptr;  // kmalloc's size before rounding
  const Field* weight = nullptr;     // how many allocations a sample stands for

  // A probe on an instruction that gives the result of an OuterCall has one of these.
  const Field* frame = nullptr;
  const Field* place = nullptr;
  bool is_break = false;  // `address` is the new end of the process's data

  // A return probe has the address, and the probe on the function's entry the arguments.
  struct Entry {
    const EventType* type = nullptr;
    const Field* size = nullptr;
    const Field* count = nullptr;        // calloc's
    const Field* old_address = nullptr;  // realloc's
    const Field* frame = nullptr;        // the stack pointer
    const Field* protection = nullptr;   // mmap's
    const Field* old_size = nullptr;     // mremap's

    bool maps() const { return protection != nullptr || old_size != nullptr; }
  } entry;

  bool has_size() const {
    return size != nullptr || entry.size != nullptr || frame != nullptr || place != nullptr || is_break;
  }
};

struct FreeEvent : MemoryEvent {
  const Field* cache = nullptr;
  const Field* rcu_head = nullptr;     // kfree_rcu: `address` may be the head's offset in the object
  const Field* count = nullptr;        // a bulk free: `address` is an array with this many entries
  const Field* size = nullptr;         // munmap: it frees this many bytes from `address` on
  const Field* is_inferred = nullptr;  // no free was seen, but the address was allocated again
};

// A probe on the entry of a function that has no return probe, such as operator new or strdup. Its stack is
// that of the object which the call gets from an allocator, or which it returns or stores itself.
struct OuterCall {
  const EventType* type = nullptr;
  const Field* frame = nullptr;  // the stack pointer
  const Field* size = nullptr;   // null if it always calls an allocator
  const Field* place = nullptr;  // where posix_memalign stores its result
  const Field* step = nullptr;   // sbrk's
};

inline uint64_t all_ones(const Field& field) {
  return field.element_size >= 8 ? ~uint64_t{0} : (uint64_t{1} << (8 * field.element_size)) - 1;
}

inline uint64_t address_in(const MemoryEvent& source, const Event& event, uint32_t index = 0) {
  return event.record.element(*source.address, index) & all_ones(*source.address);
}

// A failed allocation returns null or an error number, and kmalloc(0) returns ZERO_SIZE_PTR.
inline bool is_object(const AllocEvent& alloc, uint64_t address) {
  constexpr uint64_t kZeroSizePointer = 0x10, kHighestError = 4095;
  if (address == 0 || all_ones(*alloc.address) - address < kHighestError) return false;
  return address != kZeroSizePointer || alloc.kind == MemoryKind::pages || alloc.kind == MemoryKind::process;
}

struct MemoryEvents {
  std::vector<AllocEvent> allocs;
  std::vector<FreeEvent> frees;
  std::vector<OuterCall> outer_calls;

  // Whether `free` is one of the ways in which memory of this kind is given back.
  bool releases(const FreeEvent& free, MemoryKind kind) const;
};

// In bytes, on the recorded machine.
uint32_t page_size_of(const TraceInfo& info);

// Finds the standard events and those recorded with role=. The selectors in `allocs`, if any, choose the
// allocations to report, and those in `frees` add free events. Events that were recorded only in bursts need
// `with_bursts`. Throws UsageError for a bad selector.
MemoryEvents find_memory_events(const TraceInfo& info, const std::vector<std::string>& allocs,
                                const std::vector<std::string>& frees, bool with_bursts = false);

}  // namespace kreel::analyzer
