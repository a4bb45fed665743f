// The writer's side of one segment's dictionaries. It numbers each task, mapping and stack, and collects the
// new entries until they are written in a definitions frame.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <tuple>

#include "format/file/frames/definitions_table.h"
#include "format/file/write/trace_writer.h"

namespace kreel {

class DictionaryWriter {
 public:
  // `symbols` may be null.
  explicit DictionaryWriter(SymbolSource* symbols) : source_(symbols) {}

  uint32_t intern(const Task& task) {
    const bool is_last = last_task_number_ != 0 && task == last_task_ && key_of(task.cgroup) == last_cgroup_;
    return is_last ? last_task_number_ : find(task);
  }
  StackRef intern(const CallChain& chain);
  StackRef intern(std::span<const Location> innermost_first);
  // Stores what a field's value points at.
  void describe(Pointee pointee, uint64_t address);
  void add_late_symbol(const Module& module, const Symbol& symbol);

  // Each gives the FlatBuffer of a frame, or nothing if there is nothing new.
  Bytes take_definitions();
  Bytes take_late_symbols();

  uint32_t frames_taken() const { return fresh_.ordinal; }
  // Generous estimates, in bytes: of all entries, and of those that take_definitions() has yet to return.
  size_t memory() const { return memory_; }
  size_t fresh_memory() const { return memory_ - memory_when_taken_; }

 private:
  // The caller may free a cgroup between two calls, so its address does not identify it.
  static uint64_t key_of(const Cgroup* cgroup) { return cgroup != nullptr ? cgroup->key() : 0; }
  uint32_t find(const Task& task);
  uint32_t intern(const Cgroup* cgroup);
  uint32_t intern(const Module& module);
  uint32_t intern(const Mapping* mapping);
  uint32_t intern(const Location& location);
  StackRef push(StackRef caller, const Location& location);
  void store_symbol(const Module& module, uint64_t offset);
  void store_symbol(Definitions& into, const Module& module, const Symbol& symbol);
  template <typename Map, typename Key>
  std::pair<uint32_t, bool> number(Map& map, const Key& key, size_t text_bytes = 0);

  SymbolSource* source_;
  Definitions fresh_;
  Definitions late_;
  size_t memory_ = 0;
  size_t memory_when_taken_ = 0;
  bool has_fresh_ = false;

  Task last_task_;
  uint32_t last_task_number_ = 0;
  uint64_t last_cgroup_ = 0;
  absl::flat_hash_map<uint64_t, uint32_t> cgroups_;
  absl::flat_hash_map<std::pair<Task, uint32_t>, uint32_t> tasks_;
  absl::flat_hash_map<std::pair<ModuleKey, std::string>, uint32_t> modules_;
  absl::flat_hash_map<std::tuple<uint64_t, uint64_t, uint64_t, uint32_t>, uint32_t> mappings_;
  absl::flat_hash_map<std::tuple<uint64_t, uint32_t, LocationKind>, uint32_t> locations_;
  absl::flat_hash_map<std::pair<StackRef, uint32_t>, uint32_t> stacks_;
  // Whole call chains by a 128-bit hash, so that a repeat costs one look-up and not one for each frame.
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, StackRef> chains_;
  absl::flat_hash_set<std::pair<uint64_t, Pointee>> described_;
  // The symbols already stored: module, start, size, and 0 (withdrawn), 1 (name only) or 2 + Symbol::place.
  absl::flat_hash_set<std::tuple<ModuleKey, uint64_t, uint64_t, uint64_t>> symbols_;
};

}  // namespace kreel
