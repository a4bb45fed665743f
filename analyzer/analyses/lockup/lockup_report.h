#pragma once

#include "analyzer/analyses/lockup/lockup_detector.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

// Whether to report a lockup as a finding. An uncertain one must be much longer than the host's own pauses.
bool stands_out(const Lockup& lockup, Duration longest_pause);

// Describes a lockup in one sentence, for a live alert.
std::string describe_now(Replay& replay, const Lockup& lockup);

Report make_lockup_report(Replay& replay, const LockupSources& sources, const LockupResults& results);

}  // namespace kreel::analyzer
