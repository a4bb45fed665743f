// What every output must admit about its trace: losses, damage, and a missing end.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "format/model/gap.h"
#include "format/read/trace_status.h"

namespace kreel {

struct GapTotal {
  uint64_t gaps = 0;
  uint64_t lost = 0;
  Duration duration{};  // during which any gap of this reason was open
  Time first{};
  Time last{};
};

class GapTotals {
 public:
  // In the order of their beginnings.
  void add(const Gap& gap);

  const std::map<GapReason, GapTotal>& by_reason() const { return totals_; }
  // Samples that the kernel offered and that were never written.
  uint64_t lost() const;

 private:
  std::map<GapReason, GapTotal> totals_;
};

// "1,200 events lost on CPU 3 between 1.200000000 and 1.250000000". Times count from `origin`.
std::string describe(const Gap& gap, Time origin);

std::vector<std::string> trace_warnings(const TraceStatus& status, const GapTotals& gaps);

}  // namespace kreel
