#pragma once

#include "analyzer/lockup/lockup_detector.h"
#include "analyzer/report/report.h"

namespace kreel {

// The tables `lockups`, `pauses` and `kernel_messages`, and the findings.
Report make_lockup_report(Replay& replay, const LockupSources& sources, const LockupResults& results);

}  // namespace kreel
