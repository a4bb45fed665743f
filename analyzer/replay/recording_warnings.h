// Warnings about how a trace was recorded, which every output must show. They come from the trace's
// description; those that are found by reading it are in trace_warnings.h.
#pragma once

#include "analyzer/results/warning.h"
#include "format/file/read/trace_reader.h"

namespace kreel::analyzer {

void add_recording_warnings(const TraceReader& trace, Warnings& warnings);
// The part of those that is about the files of a folder.
Warnings warnings_of_files(const TraceReader& trace);

}  // namespace kreel::analyzer
