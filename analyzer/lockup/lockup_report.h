#pragma once

#include "analyzer/lockup/lockup_detector.h"
#include "analyzer/report/report.h"

namespace kreel {

// The tables and the findings.
Report make_lockup_report(Replay& replay, const LockupSources& sources, const LockupResults& results);

}  // namespace kreel
