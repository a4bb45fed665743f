#pragma once

#include "analyzer/analyses/diagnose/diagnosis.h"
#include "analyzer/replay/replay.h"

namespace kreel::analyzer {

// What is wrong with the trace itself: lost events, damage, and a missing end.
std::vector<Fault> trace_faults(const Replay& replay);

}  // namespace kreel::analyzer
