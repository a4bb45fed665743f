// Gives each of perf's events the type that kreel-record would have given it.
#pragma once

#include "analyzer/files/import/perf_options.h"
#include "analyzer/files/import/survey.h"
#include "format/system/events/event_format.h"

namespace kreel::analyzer::perf_data {

struct ImportedEvent {
  std::optional<TypeId> type;            // none for an event that only carries tasks and mappings
  std::optional<RecordDecoder> decoder;  // of a tracepoint with a format
  bool has_stack_copy = false;
};

// Adds the types to `info`. The result is in the order of EventTable::all.
std::vector<ImportedEvent> import_types(Survey& survey, PerfOptions& options, TraceInfo& info);

}  // namespace kreel::analyzer::perf_data
