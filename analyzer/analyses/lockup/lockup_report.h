#pragma once

#include "analyzer/analyses/lockup/lockup_detector.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

// A doubtful silence is a finding only if it stands well above the pauses that the host is seen to cause.
bool stands_out(const Lockup& lockup, Duration longest_pause);

// One sentence, for a reader who is watching.
std::string describe_now(Replay& replay, const Lockup& lockup);

// The tables and the findings.
Report make_lockup_report(Replay& replay, const LockupSources& sources, const LockupResults& results);

}  // namespace kreel::analyzer
