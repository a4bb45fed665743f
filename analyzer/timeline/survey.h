// Collects what a timeline needs in one pass over the whole trace. Memory use does not grow with the events.
#pragma once

#include "analyzer/analyses/diagnose/diagnosis.h"
#include "analyzer/models/heap/leaks.h"
#include "analyzer/replay/symbols/symbolizer.h"
#include "analyzer/results/warning.h"
#include "analyzer/timeline/curve.h"
#include "analyzer/timeline/density.h"
#include "analyzer/timeline/gap_map.h"
#include "analyzer/timeline/track_tile.h"

namespace kreel::analyzer::timeline {

struct UserMark {
  Time time{};
  std::string text;  // printable
};

struct SurveyLimits {
  size_t cpu_slices = 1'000'000;
  size_t thread_slices = 4'000'000;
  Duration first_draft = std::chrono::milliseconds(150);  // of real time
};

struct Survey {
  // Receives the tracks, counters and marks so far, ever less often.
  using OnDraft = std::function<void(std::shared_ptr<const Survey>)>;

  explicit Survey(const TraceReader& trace, const Progress& progress = {}, const SymbolOptions& symbols = {},
                  SurveyLimits limits = {}, const OnDraft& on_draft = {});
  // An empty one, to be filled in.
  explicit Survey(TimeRange range);

  std::optional<Time> reached;  // only for a draft
  std::shared_ptr<const TrackTile> tile;
  Pid recorder = Pid::unknown;
  Density density;
  GapMap damage;                // gaps from damaged data, which the index does not show
  std::vector<Curve> counters;  // by group and name
  // Both are unset if the trace has no allocations. The curve is also unset if they have no sizes.
  std::optional<LeakSummary> leaks;
  std::optional<Curve> outstanding;
  std::vector<UserMark> marks;
  Warnings warnings;
  Diagnosis diagnosis;
  Warnings diagnosis_warnings;  // also has the warnings from symbolizing its stacks
};

}  // namespace kreel::analyzer::timeline
