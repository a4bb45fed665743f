// One segment's dictionaries, on the reading side.
#pragma once

#include <map>

#include "format/file/frames/definitions_table.h"
#include "format/file/read/placement.h"
#include "format/file/read/stable_list.h"
#include "format/file/read/symbol_table.h"
#include "format/model/cgroup_pool.h"

namespace kreel {

class SegmentDictionary final : public SymbolSource {
 public:
  // `symbols` and `cgroups` are shared by all segments, and outlive this.
  SegmentDictionary(uint32_t segment, SymbolTable& symbols, CgroupPool& cgroups, Placement placement = {})
      : segment_(segment), symbols_(symbols), cgroup_pool_(cgroups), placement_(placement) {}

  uint32_t segment() const { return segment_; }
  // How many definitions frames have been added. Once one is lost, all later ones are ignored.
  uint32_t frames() const { return frames_; }
  // Throws FormatError.
  void add_frame(ByteSpan table);
  size_t memory() const;

  const StableList<Task>& tasks() const { return tasks_; }
  const StableList<Stack>& stacks() const { return stacks_; }

  const Mapping* kernel_mapping(uint64_t address) override;
  const Symbol* symbol(const Module& module, uint64_t offset) override;
  std::optional<std::string_view> kernel_string(uint64_t address) override;

 private:
  // A cache entry. Events look up the same few call sites again and again.
  struct RecentSymbol {
    ModuleKey module{};
    uint64_t offset = 0;
    uint64_t version = UINT64_MAX;  // SymbolTable::version() at the time of the lookup
    const Symbol* symbol = nullptr;
  };

  void add_stack(const Definitions::StackEntry& entry);

  uint32_t segment_;
  SymbolTable& symbols_;
  CgroupPool& cgroup_pool_;
  Placement placement_;
  uint32_t frames_ = 0;
  bool is_broken_ = false;
  size_t bytes_ = 0;
  StableList<const Cgroup*> cgroups_;
  StableList<Task> tasks_;
  StableList<std::shared_ptr<const Module>> modules_;
  StableList<Mapping> mappings_;
  StableList<Location> locations_;
  StableList<Stack> stacks_;
  StackListId stack_list_ = new_stack_list_id();
  std::map<uint64_t, const Mapping*> kernel_mappings_;  // by start
  std::map<uint64_t, std::string> kernel_strings_;
  std::array<RecentSymbol, 251> recent_symbols_;
};

}  // namespace kreel
