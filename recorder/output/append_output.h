#pragma once

#include "recorder/output/file_output.h"

namespace kreel::recorder {

// A file or a stream that only grows. It ends the trace before `max_size` is passed. Without `max_size`, it
// ends the trace and throws before the disk has less than `min_free` bytes left.
std::unique_ptr<Output> make_append_output(std::unique_ptr<TraceFile> file, std::optional<uint64_t> max_size,
                                           std::optional<uint64_t> min_free);

}  // namespace kreel::recorder
