#pragma once

#include "format/file/read/trace_reader.h"

namespace kreel::analyzer {

// Opens whatever a user names as a trace, by its content: a gzipped one too. "-" is standard input.
TraceReader open_trace(const std::string& path);

// The same for a caller that reads it more than once: a pipe is first copied to a temporary file.
TraceReader open_trace_as_file(const std::string& path);

}  // namespace kreel::analyzer
