// libdw reads and decompresses whatever a file's headers ask for, so check the sizes before it gets the file.
#pragma once

#include "format/system/elf/checked_elf.h"

namespace kreel::analyzer {

// Throws an Error if loading the file would take more than 64 MiB plus 16 times its size on disk. Its
// compressed sections alone have the same limit, and may take 1 GiB at most. Real debug information expands
// by less than 8 times.
void require_bounded_contents(int file, const CheckedElf& elf);

}  // namespace kreel::analyzer
