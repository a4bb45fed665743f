// Gaps added up, and put in words. The recorder's log and every answer about a trace use the same ones.
#pragma once

#include <map>
#include <string>

#include "format/model/gap.h"

namespace kreel {

struct GapTotal {
  uint64_t gaps = 0;
  uint64_t lost = 0;
  uint64_t affected = 0;
  Duration duration{};  // during which any gap of this reason was open
  Time first{};
  Time last{};
};

class GapTotals {
 public:
  // Durations are exact if gaps come in the order of their beginnings.
  void add(const Gap& gap);

  const std::map<GapReason, GapTotal>& by_reason() const { return totals_; }
  GapTotal of(GapReason reason) const;
  // Samples that the kernel offered and that were never written.
  uint64_t lost() const { return of(GapReason::lost).lost + of(GapReason::no_room).lost; }

 private:
  std::map<GapReason, GapTotal> totals_;
};

// "1,200 events lost", "recording paused for 2.00 s"
std::string what_is_missing(GapReason reason, const GapTotal& total);
// What would avoid such gaps, as "; record with ...", or "".
std::string_view remedy_for(GapReason reason);

}  // namespace kreel
