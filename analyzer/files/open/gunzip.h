#pragma once

#include <string>

#include "format/base/file.h"

namespace kreel::analyzer {

// Unpacks `head` and the rest of `fd` into a temporary file. A stream that is cut off or damaged gives what
// came before that, which then reads as an unfinished trace. Throws if it gives nothing, or grows far more
// than a trace does.
UniqueFd gunzip_to_scratch_file(int fd, const std::string& name, ByteSpan head);

}  // namespace kreel::analyzer
