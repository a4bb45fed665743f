// Warnings about how a trace was recorded, which every output must show. They come from the trace's
// description; those that are found by reading it are in trace_warnings.h.
#pragma once

#include "analyzer/results/warning.h"
#include "format/model/trace_info.h"

namespace kreel::analyzer {

void add_recording_warnings(const TraceInfo& info, Warnings& warnings);

}  // namespace kreel::analyzer
