#pragma once

#include <set>
#include <span>

#include "format/model/event_type.h"
#include "format/model/gap_totals.h"

namespace kreel::analyzer {

// Whether the recorder turned the gap's events off on purpose.
constexpr bool is_omission(GapReason reason) {
  return is_lower_level(reason) || reason == GapReason::thinned || reason == GapReason::standby;
}

// Adds up the gaps in which the recorder had turned events off. Unlike a loss, such a gap is normal, and
// matters only to an analysis that uses those events.
class Omissions {
 public:
  void add(const Gap& gap);

  // The reasons that concern an analysis of these types, with their totals. `counts` has the number of events
  // by TypeId. Events that await a burst concern it only if some were recorded, or if it has no others.
  std::map<GapReason, GapTotal> concerning(std::span<const EventType* const> types,
                                           std::span<const uint64_t> counts) const;

 private:
  GapTotals totals_;
  std::map<GapReason, std::set<TypeId>> types_;
};

}  // namespace kreel::analyzer
