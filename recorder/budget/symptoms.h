// The thresholds on system counters that start a burst.
#pragma once

#include <optional>
#include <string>

#include "recorder/sources/system_counters/counter_recorder.h"

namespace kreel::recorder {

// Describes a disk that was slow during the change, for the mark in the trace: "vda took 120 ms per request".
std::optional<std::string> find_slow_disk(const CounterChange& change);
// The same for packets that were dropped or sent again: "310 packets were dropped".
std::optional<std::string> find_packet_loss(const CounterChange& change);

}  // namespace kreel::recorder
