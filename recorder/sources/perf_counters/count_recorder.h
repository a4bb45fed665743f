#pragma once

#include "recorder/sources/extension.h"
#include "recorder/sources/perf_counters/count_plan.h"

namespace kreel::recorder {

// Opens the plan's events, reads them at each interval (by default a second) and at the end, and writes the
// readings as notes.
std::unique_ptr<Extension> make_count_recorder(const CountPlan& plan, std::optional<Duration> interval,
                                               const Target& target, bool takes_snapshots);

}  // namespace kreel::recorder
