// Address ranges of kernel modules and generated code. Samples are read in rounds, some time after they were
// taken. So unloaded code stays known for one more round, and an address that passed from one owner to
// another gets no name in that round.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <utility>

#include "format/system/kernel/symbol_list.h"

namespace kreel::recorder {

class KernelRegions {
 public:
  struct Region {
    Mapping mapping;
    SymbolList symbols;
    bool is_ambiguous = false;  // other code may have been here in this round
    bool is_leaving = false;
    bool was_asked = false;
  };

  // Removes the retired regions, and clears is_ambiguous on the others.
  void next_round();
  // Whether an earlier result of mapping_at has become out of date since the last call.
  bool take_staleness() { return std::exchange(is_stale_, false); }

  // Replaces the regions that it overlaps.
  void add(Region region);
  void retire(uint64_t start, bool is_ambiguous);

  const Mapping* mapping_at(uint64_t address);
  // Null if no region starts there, or if it has been retired.
  const Region* starting_at(uint64_t start) const;
  const Region* of(const Module& module) const;
  const std::map<uint64_t, Region>& all() const { return regions_; }

 private:
  using Regions = std::map<uint64_t, Region>;
  Regions::iterator erase(Regions::iterator region);

  Regions regions_;  // by start; disjoint
  absl::flat_hash_map<ModuleKey, uint64_t> starts_;
  size_t programs_ = 0;
  bool needs_cleanup_ = false;  // some region is ambiguous or leaving
  bool is_stale_ = false;
};

}  // namespace kreel::recorder
