#pragma once

#include "recorder/output/file_output.h"

namespace kreel::recorder {

// A file or a stream that grows. It ends the trace within `max_size`; without one, before its disk has less
// than `min_free` left, and that is an error.
std::unique_ptr<Output> make_append_output(std::unique_ptr<TraceFile> file, std::optional<uint64_t> max_size,
                                           std::optional<uint64_t> min_free);

}  // namespace kreel::recorder
