// The kernel's code that comes and goes: modules and generated programs. Samples are read a round at a time,
// some while after they were taken, so code that has gone stays for one more round, and an address that
// changed hands has no name in that round.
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
    bool is_doubted = false;  // other code may have been here in this round
    bool is_leaving = false;
    bool was_asked = false;
  };

  // Ends what held for the last round only.
  void next_round();
  // Whether an earlier answer may be untrue from now on. Each cause is told once.
  bool take_staleness() { return std::exchange(is_stale_, false); }

  // Takes the place of those that it overlaps.
  void add(Region region);
  void retire(uint64_t start, bool is_doubted);

  const Mapping* mapping_at(uint64_t address);
  // Null if there is none, or it is leaving.
  const Region* starting_at(uint64_t start) const;
  const Region* of(const Module& module) const;
  const std::map<uint64_t, Region>& all() const { return regions_; }

 private:
  using Regions = std::map<uint64_t, Region>;
  Regions::iterator erase(Regions::iterator region);

  Regions regions_;  // by start; disjoint
  absl::flat_hash_map<ModuleKey, uint64_t> starts_;
  size_t programs_ = 0;
  bool has_passing_ = false;  // some are doubted or leaving
  bool is_stale_ = false;
};

}  // namespace kreel::recorder
