#pragma once

#include "analyzer/files/import/perf_input.h"

namespace kreel::analyzer {

// Opens a perf.data that is a file, a folder, a pipe or gzipped. Throws Error if it is a kreel trace.
perf_data::PerfInput open_perf_data(const std::string& path);

}  // namespace kreel::analyzer
