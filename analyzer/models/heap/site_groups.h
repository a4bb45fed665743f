// Groups the sites whose stacks have the same functions, to report them as one. Private to this folder.
#pragma once

#include "analyzer/models/heap/heap.h"
#include "analyzer/replay/replay.h"

namespace kreel::analyzer {

// A site's stack. For an allocation in an interrupt, leaves out the frames that were interrupted.
CallStack name_site(Replay& replay, const Site& site);

class SiteGroups {
 public:
  // Groups new sites and those that lacked symbols last time, then sums each group's FreeStats again.
  void update(Replay& replay, const MemoryEvents& events, const Heap& heap);

  uint32_t group_of(SiteId site) const { return places_[raw(site)].group; }
  const FreeStats& free_stats(uint32_t group) const { return free_stats_[group]; }

 private:
  struct Place {
    uint32_t group = 0;
    bool is_final = false;
  };

  std::vector<Place> places_;  // by SiteId
  std::vector<FreeStats> free_stats_;
  absl::flat_hash_map<std::string, uint32_t> functions_;
  absl::flat_hash_map<std::vector<uint32_t>, uint32_t> groups_;
};

}  // namespace kreel::analyzer
