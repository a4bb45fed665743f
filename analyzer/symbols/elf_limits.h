// libdw reads and inflates whatever a file's headers ask for, so a file is measured before it is handed over.
#pragma once

#include "format/elf/checked_elf.h"

namespace kreel {

// Throws an Error, which says by how much, if the file would take more than 64 MiB and 16 times its room on
// the disk. Debug information compresses by less than half of that.
void require_bounded_contents(int file, const CheckedElf& elf);

}  // namespace kreel
