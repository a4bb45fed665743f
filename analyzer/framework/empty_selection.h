// An empty result must not read as a clean bill of health when it comes from a mistyped name or number.
#pragma once

#include "analyzer/replay/replay.h"
#include "analyzer/report/report.h"

namespace kreel {

// For a report that has no `thing` ("allocation"): warns if --pid, --comm or --cpu may be why.
void warn_of_empty_selection(const Replay& replay, std::string_view thing, Report& report);

}  // namespace kreel
