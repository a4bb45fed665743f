#pragma once

#include <span>

#include "format/file/read/trace_reader.h"

namespace kreel::analyzer {

// Opens a trace or a perf.data, gzipped or not, and tells which by the content. "-" is standard input. A
// folder of traces is one recording.
TraceReader open_trace(const std::string& path);
// Several files and folders of one host are one recording too.
TraceReader open_trace(std::span<const std::string> paths);

// The same for a caller that reads it more than once: a pipe is first copied to a temporary file.
TraceReader open_trace_as_file(const std::string& path);
TraceReader open_trace_as_file(std::span<const std::string> paths);

// Whether this is a folder, and not one that perf wrote.
bool is_trace_folder(const std::string& path);
// Whether a file in a folder is taken for a trace, by its name.
bool has_trace_name(std::string_view name);
// The traces directly in a folder, sorted. Any other path gives itself. Throws Error if there are none.
std::vector<std::string> traces_in(const std::string& path);

}  // namespace kreel::analyzer
