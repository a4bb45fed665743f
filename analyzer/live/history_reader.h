#pragma once

#include "format/file/read/trace_reader.h"
#include "format/file/write/segment_history.h"

namespace kreel::analyzer {

// Opens a copy in memory of what the history holds from `begin` on, or from somewhat earlier. Throws an Error if
// it holds nothing, as after a segment that was larger than its capacity.
TraceReader read_history(const SegmentHistory& history, Time begin);

}  // namespace kreel::analyzer
