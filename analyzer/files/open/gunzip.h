#pragma once

#include <string>

#include "format/base/file.h"

namespace kreel::analyzer {

// Unpacks `head` and the rest of `fd` into a temporary file. If the stream is cut off or damaged, the part
// before that is kept, and reads as an unfinished trace. Throws if nothing can be unpacked, or if the data
// expands far more than a trace would.
UniqueFd gunzip_to_scratch_file(int fd, const std::string& name, ByteSpan head);

}  // namespace kreel::analyzer
