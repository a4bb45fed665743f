#pragma once

#include "analyzer/models/bpf_maps/bpf_maps.h"

namespace kreel::analyzer {

// Emits each BPF map's last reading before `begin`, as a note at `begin`. Reads the file up to that time.
void emit_earlier_maps(const TraceReader& trace, Time begin, const std::function<void(const Event&)>& sink);

}  // namespace kreel::analyzer
