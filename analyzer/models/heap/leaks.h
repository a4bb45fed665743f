// Memory that was allocated and not seen to be freed, by the stack that allocated it.
#pragma once

#include <array>

#include "analyzer/models/heap/memory_events.h"
#include "analyzer/results/call_stack.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer {

// Why unfreed objects are reported as uncertain instead of leaked.
enum class Doubt : uint8_t { none, young, loss, hidden_free, frees_not_recorded, process_ended };
inline constexpr size_t kDoubts = 6;

// "hidden-free"
std::string_view to_string(Doubt doubt);
// An explanation to print after the name.
std::string_view explain(Doubt doubt);

// Leak::cache for memory from vmalloc.
inline constexpr std::string_view kVmalloc = "vmalloc";

struct LeakOwner {
  Pid pid = Pid::unknown;
  Comm comm;
};

// The unfreed objects whose stacks have the same functions, and that have the same Doubt.
struct Leak {
  static constexpr size_t kCurvePoints = 64;

  Doubt doubt = Doubt::none;
  MemoryKind kind = MemoryKind::other;
  std::string event;
  CallStack stack;    // the most common one; empty if the event has neither stack nor call site
  std::string cache;  // empty unless the kernel named exactly one

  uint64_t objects = 0;
  uint64_t bytes = 0;         // 0 if the event gives no size
  uint64_t seen_objects = 0;  // in the trace: fewer than `objects` in an estimate
  bool is_estimate = false;
  bool is_lower_bound = false;

  Time first{};  // when the oldest and the youngest were allocated
  Time last{};
  // Whether they were allocated evenly over much of the window, unlike a cache that filled once.
  bool is_steady = false;
  // The window is split into equal parts. Each point is the bytes (without sizes, the number) of these
  // objects that were allocated by the end of its part.
  std::array<uint64_t, kCurvePoints> curve{};

  // If most of the bytes are in one object that kept getting larger: how often it did, and its first size.
  uint32_t enlargements = 0;
  uint64_t first_size = 0;
  // If they were followed only in bursts: for how long in all they could have been allocated and reached the
  // minimum age.
  Duration followed{};
  // Whether they look like what a program allocates once, while it starts.
  bool is_of_start_up = false;

  uint64_t freed = 0;    // freed objects with the same functions, in the whole trace
  uint64_t orphans = 0;  // of `seen_objects`, those that outlived the process that allocated them
  LeakOwner owner;       // the process that allocated the most
  size_t owners = 0;

  // Bytes, or objects where there is no size.
  uint64_t weight() const { return bytes > 0 ? bytes : objects; }
  // weight() per second; 0 unless the leak is steady, or was followed in bursts.
  uint64_t growth() const;
};

struct LeakSummary {
  // Both ranked, the worst first.
  std::vector<Leak> leaks;
  std::vector<Leak> uncertain;

  TimeRange window;  // in which the selected objects were allocated
  Time as_of{};      // ages are counted up to here
  Duration min_age{};
  uint64_t allocations = 0;  // seen and selected
  uint64_t frees = 0;        // of those allocations
  uint64_t sample_one_in = 1;
  bool has_sizes = false;
  bool follows_programs = false;
  bool lacks_hidden_free_probes = false;  // so kfree_rcu and bulk frees are only inferred
  Warnings warnings;
};

}  // namespace kreel::analyzer
