#pragma once

#include "analyzer/diagnose/diagnosis.h"
#include "analyzer/replay/replay.h"

namespace kreel {

// What is wrong with the trace itself: lost events, damage, and a missing end.
std::vector<Fault> trace_faults(const Replay& replay);

}  // namespace kreel
