// Warnings that every output must show about its trace: losses, damage, and a missing end.
#pragma once

#include <string>
#include <vector>

#include "analyzer/results/calendar.h"
#include "analyzer/results/warning.h"
#include "format/file/read/trace_status.h"
#include "format/model/gap_totals.h"

namespace kreel::analyzer {

// "1,200 events lost on CPU 3 between 1.200000000 s and 1.250000000 s"
std::string describe(const Gap& gap, const TimeLabels& times);

// Times are clock times if `clock` is given.
Warnings trace_warnings(const TraceStatus& status, const GapTotals& gaps, const WallClock* clock = nullptr);

// "the trace holds 0 s to 12.3 s", or the same by the clock.
std::string describe_range(const TraceStatus& status, const WallClock* clock);

Warning gap_warning(GapReason reason, const GapTotal& total, const TimeLabels& times);

}  // namespace kreel::analyzer
