#pragma once

#include "analyzer/lockup/lockup_detector.h"

namespace kreel {

// What this trace cannot show, each with the way to record it.
std::vector<std::string> lockup_limits(const TraceInfo& info, const LockupDetector& detector,
                                       const LockupResults& results, LockupDetector::Watch watch);

}  // namespace kreel
