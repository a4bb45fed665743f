// What happened in a selection: the answer of `kreel why`, and who used the CPUs. Two summaries can be
// compared.
#pragma once

#include "analyzer/replay/selection.h"
#include "analyzer/replay/symbols/symbolizer.h"
#include "analyzer/results/report.h"
#include "analyzer/timeline/track_tile.h"

namespace kreel::analyzer::timeline {

struct RangeSummary {
  RangeSummary(const TraceReader& trace, const Selection& selection, const SymbolOptions& symbols = {},
               const Progress& progress = {});

  struct CpuUse {
    Task task;
    double time = 0;  // in nanoseconds
    bool is_estimated = false;
  };

  TimeRange window;
  Report why;        // it has no tables if the trace does not show how threads wait
  std::string lack;  // and this then says what is missing
  std::vector<CpuUse> uses;
};

enum class CpuUser : uint8_t { cgroup, process, thread };

// A row for each user, the busiest first. With `held`, the largest change comes first. Ranges of different
// lengths are compared by their percentage of one CPU.
Table cpu_use_table(const RangeSummary& summary, CpuUser by, const RangeSummary* held = nullptr);
// One of the tables of `kreel why`, by its key. With `held`, the table "causes" also has that one's
// percentages.
Table why_table(const RangeSummary& summary, std::string_view key, const RangeSummary* held = nullptr);

}  // namespace kreel::analyzer::timeline
