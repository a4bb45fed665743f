#pragma once

#include "analyzer/files/import/imported_types.h"

namespace kreel::analyzer::perf_data {

// The machine, the clock and the times; no types and no scope.
TraceInfo describe_recording(const Survey& survey);

// Fills in the CPUs and the scope, never wider than the file shows, and marks the types that reach beyond it.
void find_scope(Survey& survey, const PerfOptions& options, std::span<const ImportedEvent> events,
                TraceInfo& info);

}  // namespace kreel::analyzer::perf_data
