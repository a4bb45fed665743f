#pragma once

#include "analyzer/analyses/lockup/lockup_detector.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer {

// Returns a warning for each thing that this trace cannot show, with advice on how to record it.
Warnings lockup_limits(const TraceInfo& info, const LockupDetector& detector, const LockupResults& results,
                       LockupDetector::Watch watch);

}  // namespace kreel::analyzer
