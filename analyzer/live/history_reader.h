#pragma once

#include "format/file/read/trace_reader.h"
#include "format/file/write/segment_history.h"

namespace kreel::analyzer {

// Copies the history from `begin`, or somewhat earlier, into memory and opens the copy as a trace. Throws an
// Error if the history is empty, as it is after a segment that was larger than its capacity.
TraceReader read_history(const SegmentHistory& history, Time begin);

}  // namespace kreel::analyzer
