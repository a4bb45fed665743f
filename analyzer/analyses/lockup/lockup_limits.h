#pragma once

#include "analyzer/analyses/lockup/lockup_detector.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer {

// What this trace cannot show, each with the way to record it.
Warnings lockup_limits(const TraceInfo& info, const LockupDetector& detector, const LockupResults& results,
                       LockupDetector::Watch watch);

}  // namespace kreel::analyzer
