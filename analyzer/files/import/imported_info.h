#pragma once

#include "analyzer/files/import/imported_types.h"

namespace kreel::analyzer::perf_data {

// Fills in the machine, the clock and the times, but not the event types or the scope.
TraceInfo describe_recording(const Survey& survey);

// Fills in the CPUs and the narrowest scope that the file shows, and marks types recorded machine-wide.
void find_scope(Survey& survey, const PerfOptions& options, std::span<const ImportedEvent> events,
                TraceInfo& info);

}  // namespace kreel::analyzer::perf_data
