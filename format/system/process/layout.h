// Stores the executable mappings of many processes compactly. A mapping takes 16 bytes, because mappings of
// the same part of a file share one description. Processes with identical mappings share one Layout.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <span>

#include "format/model/module.h"

namespace kreel {

class Layout;

// Must outlive its layouts.
class LayoutPool {
 public:
  // perf does not report munmap, so without a limit, a JIT that keeps using new addresses would fill memory.
  static constexpr size_t kMaxMappings = 16384;

  // Returns `base` (which may be null) plus the `added` mappings. Each in turn replaces whatever it overlaps.
  std::shared_ptr<const Layout> make(const Layout* base, std::span<const Mapping* const> added);
  // The result is valid until the next call. Results are cached, in up to about `max_bytes`.
  const AddressSpace& expand(const Layout* layout, size_t max_bytes);

  size_t memory() const;
  size_t expanded_memory() const { return expanded_memory_; }
  // How many mappings were dropped because of kMaxMappings since the last call.
  uint64_t take_dropped() { return std::exchange(dropped_, 0); }

 private:
  friend class Layout;

  // A mapping without its address.
  struct Piece {
    std::shared_ptr<const Module> module;
    uint64_t size = 0;
    uint64_t offset = 0;  // 0 for generated code, whose offsets are its addresses
    uint64_t hash = 0;
    size_t uses = 0;
  };
  struct Placed {
    uint64_t start;
    Piece* piece;

    uint64_t end() const { return start + piece->size; }
    Mapping mapping() const;
  };

  Placed place(const Mapping& mapping);
  void release(std::span<const Placed> entries);
  void add(std::vector<Placed>& entries, const Mapping& mapping);

  absl::node_hash_map<uint64_t, Piece> pieces_;                         // by hash
  absl::flat_hash_map<uint64_t, std::weak_ptr<const Layout>> layouts_;  // by version
  absl::node_hash_map<uint64_t, AddressSpace> expanded_;                // by version
  size_t entries_ = 0;
  size_t expanded_memory_ = 0;
  uint64_t dropped_ = 0;
};

// One process's mappings at one moment.
class Layout {
 public:
  Layout(LayoutPool& pool, std::vector<LayoutPool::Placed> entries, uint64_t version);
  Layout(const Layout&) = delete;
  Layout& operator=(const Layout&) = delete;
  ~Layout();

  size_t size() const { return entries_.size(); }

 private:
  friend class LayoutPool;

  LayoutPool& pool_;
  const std::vector<LayoutPool::Placed> entries_;  // sorted by start, and disjoint
  const uint64_t version_;
};

}  // namespace kreel
