#pragma once

#include "format/read/trace_reader.h"

namespace kreel {

// Opens whatever a user names as a trace. "-" is standard input.
TraceReader open_trace(const std::string& path);

}  // namespace kreel
