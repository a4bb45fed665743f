#pragma once

#include <absl/container/flat_hash_map.h>

#include "analyzer/analyses/memory/growth.h"
#include "analyzer/replay/replay.h"

namespace kreel::analyzer {

// Names the code that makes a process grow, from a sample of its page faults.
//
// Code that maps and unmaps a buffer faults too, but at the same addresses again and again. So a fault counts
// only if it lies outside the addresses at which its stack has faulted before.
class FaultSites {
 public:
  explicit FaultSites(Replay& replay);

  void explain(Growth& growth) const;

 private:
  struct Site {
    uint64_t lowest = 0, highest = 0;
    double new_pages = 0;
    uint64_t samples = 0;  // of new pages
  };

  Replay& replay_;
  absl::flat_hash_map<std::pair<Pid, StackId>, Site> sites_;
};

}  // namespace kreel::analyzer
