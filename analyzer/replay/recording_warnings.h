// What every output must admit about the way in which its trace was made. All of it is in the trace's
// description; what only reading shows is in trace_warnings.h.
#pragma once

#include "analyzer/results/warning.h"
#include "format/model/trace_info.h"

namespace kreel::analyzer {

void add_recording_warnings(const TraceInfo& info, Warnings& warnings);

}  // namespace kreel::analyzer
