#pragma once

#include "analyzer/analyses/incidents/episode.h"
#include "analyzer/replay/event_text/field_label.h"

namespace kreel::analyzer {

// Finds retransmits and drops in the counters, and their reason in the events of a burst.
class PacketLoss {
 public:
  explicit PacketLoss(Replay& replay);
  void find(const Scene& scene, std::vector<Finding>& findings) const;

 private:
  std::string reason_in(TimeRange range) const;

  std::optional<FieldLabel> reasons_;
  std::map<std::pair<Time, uint64_t>, uint64_t> drops_;  // by second and reason
};

}  // namespace kreel::analyzer
