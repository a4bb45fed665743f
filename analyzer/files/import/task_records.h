#pragma once

#include "analyzer/files/import/perf_record.h"
#include "format/system/process/task_change.h"

namespace kreel::analyzer::perf_data {

// Whether it is a FORK, COMM, EXIT, MMAP or MMAP2 record of the recorded machine.
bool is_task_record(const PerfRecord& record);

// The caller sets the change's time. Returns nullopt for a data mapping. Throws FormatError.
std::optional<TaskChange> parse_task_record(const PerfRecord& record);

}  // namespace kreel::analyzer::perf_data
