#pragma once

#include "format/model/gap_totals.h"

namespace kreel::recorder {

// Adds up a recording's gaps, and warns of each kind: at once the first time, then at doubling intervals.
class GapLog {
 public:
  void add(const Gap& gap);
  void warn_if_due(Time now);
  // Prints the warnings that are still held back. Call it when the recording ends.
  void warn_of_the_rest() { warn_if_due(Time::max()); }

  // "1,200 events lost; a CPU offline for 2.00 s", or "".
  std::string summary() const;

 private:
  struct Warning {
    bool has_news = false;
    Time due{};
    Duration pause = std::chrono::seconds(5);
  };

  GapTotals totals_;
  std::map<GapReason, Warning> warnings_;
};

}  // namespace kreel::recorder
