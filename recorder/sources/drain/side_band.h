// The kernel's records of tasks, mappings and generated code.
#pragma once

#include <linux/perf_event.h>

#include <optional>

#include "format/base/bytes.h"
#include "format/system/process/task_change.h"

namespace kreel::recorder {

// Nothing for a record of another kind, or about a task outside the recorder's pid namespace.
std::optional<TaskChange> parse_task_change(const perf_event_header& header, ByteSpan record);

struct KernelProgram {
  uint64_t address;
  uint32_t size;
  std::string_view name;  // empty if the code has gone
};
// Nothing unless the record is about generated code.
std::optional<KernelProgram> parse_kernel_program(const perf_event_header& header, ByteSpan record);

}  // namespace kreel::recorder
