// The objects that are allocated at the current time of the replay, and statistics for each allocation site.
// Private to this folder.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <set>

#include "analyzer/models/heap/leaks.h"
#include "analyzer/models/heap/memory_events.h"
#include "analyzer/models/pairing/blind_spots.h"
#include "analyzer/replay/stack_table.h"

namespace kreel::analyzer {

// Positions in Heap::sites and Heap::owners.
enum class SiteId : uint32_t {};
enum class OwnerId : uint32_t { unselected = 0 };

struct LiveObject {
  Time birth{};
  uint64_t size = 0;
  SiteId site{};
  OwnerId owner{};
};
using LiveObjects = absl::flat_hash_map<uint64_t, LiveObject>;

// Statistics of the objects that were freed.
struct FreeStats {
  uint64_t freed = 0;
  uint64_t hidden = 0;  // frees that were inferred, such as from a reused address
  double total_life_ns = 0;
  Duration longest_life{};
};

// An allocation site: one allocating event with one stack.
struct Site {
  FreeStats free_stats;
  StackId stack{};
  uint32_t alloc = 0;  // an index into MemoryEvents::allocs
  bool has_several_caches = false;
  std::string cache;
  uint32_t weight = 0;  // how many allocations each of its objects stands for; 0 unless they are sampled ones
  // If not 0, its objects are vmalloc's lists of pages, and each byte of them stands for this many.
  uint64_t vmalloc_scale = 0;

  void note_cache(std::string_view name) {
    if (name == cache) return;
    has_several_caches |= !cache.empty();
    cache = name;
  }
};

// A gap that ends at `end` and may have held up to `frees` frees.
struct Loss {
  static constexpr uint64_t kUncounted = uint64_t{1} << 56;
  Time end{};
  uint64_t frees = 0;
};

struct Losses {
  std::vector<Loss> of_frees;
  BlindSpots blind;  // the gaps of `of_frees`
  bool of_allocations = false;
};

// How an object got larger, through realloc or by being copied into a larger one. It keeps its time of birth.
struct Enlargement {
  Time birth{};  // of the object, whose address may have been used again since
  Time last{};
  uint64_t first_size = 0;
  uint32_t steps = 0;
};

// An object that had not been freed when a burst ended.
struct Unfollowed {
  LiveObject object;
  TimeRange burst;
};

struct ProcessHeap {
  LiveObjects objects;
  absl::flat_hash_map<uint64_t, Enlargement> enlargements;  // by address
  std::set<uint64_t> mappings;                              // the addresses of the objects that are mappings
  uint64_t data_end = 0;                                    // as brk last set it
  bool has_exited = false;
};

// The objects of one site that processes had not freed when they ended.
struct UnfreedAtExit {
  uint64_t objects = 0;
  LiveObject total;  // the oldest object, with the total size of all
};

struct Heap {
  LiveObjects kernel;
  LiveObjects pages;
  LiveObjects sampled;
  std::vector<Unfollowed> unfollowed;
  std::optional<Time> burst_begin;  // of the latest burst, if the sample is followed only in bursts
  absl::flat_hash_map<Pid, ProcessHeap> processes;
  absl::flat_hash_map<SiteId, UnfreedAtExit> unfreed_at_exit;

  std::vector<Site> sites;
  std::vector<LeakOwner> owners{1};
  absl::flat_hash_map<Pid, Time> exits;   // the latest exit of each process id
  absl::flat_hash_map<Pid, Time> starts;  // the latest exec of each process that has a heap
  std::array<Losses, kMemoryKinds> losses;

  uint64_t allocations = 0;  // of selected objects
  uint64_t frees = 0;        // of selected objects
  uint64_t live_bytes = 0;   // of all objects

  Site& site(SiteId id) { return sites[raw(id)]; }
  const Site& site(SiteId id) const { return sites[raw(id)]; }
};

}  // namespace kreel::analyzer
