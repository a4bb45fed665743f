// What one pass over the whole trace gives a timeline, in memory that does not grow with the events.
#pragma once

#include "analyzer/analyses/diagnose/diagnosis.h"
#include "analyzer/models/heap/leaks.h"
#include "analyzer/replay/symbols/symbolizer.h"
#include "analyzer/results/warning.h"
#include "analyzer/timeline/curve.h"
#include "analyzer/timeline/density.h"
#include "analyzer/timeline/gap_map.h"
#include "analyzer/timeline/sheet.h"

namespace kreel::analyzer::timeline {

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
  Warnings warnings;
  Diagnosis diagnosis;
  Warnings diagnosis_warnings;  // with those about the names in its stacks
};

}  // namespace kreel::analyzer::timeline
