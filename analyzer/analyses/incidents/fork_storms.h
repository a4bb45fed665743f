#pragma once

#include "analyzer/analyses/incidents/episode.h"

namespace kreel::analyzer {

// Finds times in which tasks were started far faster than any build or shell script starts them.
class ForkStorms {
 public:
  explicit ForkStorms(Replay& replay);
  void find(const Scene& scene, std::vector<Finding>& findings) const;

 private:
  struct Second {
    uint64_t processes = 0;
    uint64_t threads = 0;
    // The parent of most, by majority vote. A child has its parent's name.
    Pid parent = Pid::unknown;
    Task child;
    uint64_t lead = 0;
  };

  std::map<Time, Second> seconds_;
};

}  // namespace kreel::analyzer
