#pragma once

#include "format/file/read/trace_reader.h"

namespace kreel::analyzer {

// Opens a trace or a perf.data, gzipped or not, and tells which by the content. "-" is standard input.
TraceReader open_trace(const std::string& path);

// The same for a caller that reads it more than once: a pipe is first copied to a temporary file.
TraceReader open_trace_as_file(const std::string& path);

}  // namespace kreel::analyzer
