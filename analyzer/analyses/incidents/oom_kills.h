#pragma once

#include "analyzer/analyses/incidents/episode.h"
#include "analyzer/models/kernel/oom_messages.h"

namespace kreel::analyzer {

// Gives a finding for each victim of the out-of-memory killer.
class OomKills {
 public:
  explicit OomKills(Replay& replay);
  void find(const Scene& scene, std::vector<Finding>& findings) const;

 private:
  OomMessages messages_;
  std::vector<std::pair<Time, OomKill>> kills_;
};

}  // namespace kreel::analyzer
