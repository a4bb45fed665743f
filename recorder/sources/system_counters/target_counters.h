#pragma once

#include "recorder/sources/events/target.h"
#include "recorder/sources/system_counters/counter_source.h"

namespace kreel::recorder {

// The group "target": the CPU time and memory of the recorded processes with their descendants, of the
// recorded threads, or of the cgroup. Nothing if the target is the whole machine.
std::optional<CounterSource> target_counters(const Target& target);

}  // namespace kreel::recorder
