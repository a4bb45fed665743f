#pragma once

#include "analyzer/models/bpf_maps/bpf_maps.h"

namespace kreel::analyzer {

// Gives, as notes at `begin`, the last reading of each BPF map before it. Reads the file up to there.
void give_earlier_maps(const TraceReader& trace, Time begin, const std::function<void(const Event&)>& sink);

}  // namespace kreel::analyzer
