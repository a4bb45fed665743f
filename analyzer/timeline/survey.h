// What one pass over the whole trace gives a timeline, in memory that does not grow with the events.
#pragma once

#include "analyzer/leaks/leaks.h"
#include "analyzer/symbols/symbolizer.h"
#include "analyzer/timeline/curve.h"
#include "analyzer/timeline/density.h"
#include "analyzer/timeline/gap_map.h"
#include "analyzer/timeline/sheet.h"

namespace kreel::timeline {

struct UserMark {
  Time time{};
  std::string text;  // printable
};

struct SurveyLimits {
  size_t cpu_slices = 1'000'000;
  size_t thread_slices = 4'000'000;
};

struct Survey {
  explicit Survey(const TraceReader& trace, const Progress& progress = {}, const SymbolOptions& symbols = {},
                  SurveyLimits limits = {});

  std::shared_ptr<const Sheet> sheet;
  Pid recorder;
  Density density;
  GapMap damage;                // that the index does not show
  std::vector<Curve> counters;  // by group and name
  // Both unset without allocations, and the curve also without their sizes.
  std::optional<LeakSummary> leaks;
  std::optional<Curve> outstanding;
  std::vector<UserMark> marks;
  std::vector<std::string> warnings;
};

}  // namespace kreel::timeline
