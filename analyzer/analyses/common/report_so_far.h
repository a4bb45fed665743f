#pragma once

#include "analyzer/analyses/common/analysis.h"

namespace kreel::analyzer {

// The analysis's report as of replay.observed_end(), with the trace's warnings before its own.
Report report_so_far(Analysis& analysis, Replay& replay);

}  // namespace kreel::analyzer
