// Sums gaps by reason and describes them, so that the recorder's log and the analyses use the same words.
#pragma once

#include <map>
#include <string>

#include "format/model/gap.h"

namespace kreel {

struct GapTotal {
  uint64_t gaps = 0;
  uint64_t lost = 0;
  uint64_t affected = 0;
  Duration duration{};  // the time during which at least one such gap was open
  Time first{};
  Time last{};
  WaitThresholds thresholds;  // the highest
};

class GapTotals {
 public:
  // Durations are exact if gaps are added in order of their start times.
  void add(const Gap& gap);

  const std::map<GapReason, GapTotal>& by_reason() const { return totals_; }
  GapTotal of(GapReason reason) const;
  // The number of samples that the kernel produced but that never reached the trace.
  uint64_t lost() const { return of(GapReason::lost).lost + of(GapReason::no_room).lost; }

 private:
  std::map<GapReason, GapTotal> totals_;
};

// "1,200 events lost", "recording paused for 2.00 s"
std::string what_is_missing(GapReason reason, const GapTotal& total);
// Advice on avoiding such gaps, as "; record with ...", or "" if there is none.
std::string_view remedy_for(GapReason reason);

}  // namespace kreel
