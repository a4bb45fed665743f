#pragma once

#include "analyzer/files/import/perf_input.h"

namespace kreel::analyzer {

// Opens a perf.data as open_trace would find it: a file, a folder, a pipe or a gzipped one. Throws for a
// trace.
perf_data::PerfInput open_perf_data(const std::string& path);

}  // namespace kreel::analyzer
