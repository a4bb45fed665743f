#pragma once

#include "format/file/read/joined_files.h"

namespace kreel {

// Reads the files one after another, and gives their events the recording's times and types. What a file does
// not cover is a gap: the time until the next file, and the types and CPUs that only other files have.
std::unique_ptr<Cursor::Pass> make_joined_pass(const JoinedFiles& files, const Cursor::Names& names,
                                               ReadOptions options);

}  // namespace kreel
