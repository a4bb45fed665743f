#include "analyzer/replay/omissions.h"

#include <algorithm>

namespace kreel::analyzer {

void Omissions::add(const Gap& gap) {
  totals_.add(gap);
  for (const TypeCount& entry : gap.types) types_[gap.reason].insert(entry.type);
}

std::map<GapReason, GapTotal> Omissions::concerning(std::span<const EventType* const> types,
                                                    std::span<const uint64_t> counts) const {
  std::map<GapReason, GapTotal> found;
  for (const auto& [reason, total] : totals_.by_reason()) {
    const auto listed = types_.find(reason);
    bool has_omitted = false, has_recorded = false, has_others = false;
    for (const EventType* type : types) {
      if (!type->is_sample()) continue;
      const bool is_omitted = listed == types_.end() || listed->second.contains(type->id);
      has_omitted |= is_omitted;
      has_others |= !is_omitted;
      has_recorded |= is_omitted && raw(type->id) < counts.size() && counts[raw(type->id)] > 0;
    }
    if (has_omitted && (reason != GapReason::standby || has_recorded || !has_others)) found[reason] = total;
  }
  return found;
}

}  // namespace kreel::analyzer
