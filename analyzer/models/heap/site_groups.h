// Sites whose stacks pass through the same functions are one place to a reader. Private to this folder.
#pragma once

#include "analyzer/models/heap/heap.h"
#include "analyzer/replay/replay.h"

namespace kreel::analyzer {

// A site's stack, without whatever an interrupt happened to arrive in.
CallStack name_site(Replay& replay, const Site& site);

class SiteGroups {
 public:
  // Places the sites that are new, or whose symbols may have arrived since, and sums the free_stats again.
  void update(Replay& replay, const MemoryEvents& events, const Heap& heap);

  uint32_t group_of(SiteId site) const { return places_[raw(site)].group; }
  const FreeStats& free_stats(uint32_t group) const { return fates_[group]; }

 private:
  struct Place {
    uint32_t group = 0;
    bool is_final = false;
  };

  std::vector<Place> places_;  // by SiteId
  std::vector<FreeStats> fates_;
  absl::flat_hash_map<std::string, uint32_t> functions_;
  absl::flat_hash_map<std::vector<uint32_t>, uint32_t> groups_;
};

}  // namespace kreel::analyzer
