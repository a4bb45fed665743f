// Each meter subscribes to a replay, and afterwards gives the figures of one or two subjects.
#pragma once

#include "analyzer/analyses/diff/slicer.h"

namespace kreel::analyzer {

// Call it once, after the replay.
using Meter = std::function<void(Measurements&)>;

// These throw MissingEvents. The names of tasks, functions and cgroups are portable ones.
Meter meter_functions(Replay& replay, const Slicer& slicer);
Meter meter_allocations(Replay& replay, const Slicer& slicer);
Meter meter_time(Replay& replay, const Slicer& slicer);
Meter meter_system_calls(Replay& replay, const Slicer& slicer);
Meter meter_run_queue(Replay& replay, const Slicer& slicer);
Meter meter_disk_requests(Replay& replay, const Slicer& slicer);
Meter meter_events(Replay& replay, const Slicer& slicer);
// Also the limits of cgroups, and the latency of disks.
Meter meter_counters(Replay& replay, const Slicer& slicer);

inline constexpr std::string_view kSeldomRecorded = "its events were turned off for most of the time";

// Runs all the meters over a file. `poll` is called now and then, and may throw to stop.
Measurements measure(const TraceReader& trace, const Selection& selection, const SymbolOptions& symbols,
                     const std::function<void()>& poll);

}  // namespace kreel::analyzer
