// libdw reads and inflates whatever a file's headers ask for, so a file is measured before it is handed over.
#pragma once

#include "format/system/elf/checked_elf.h"

namespace kreel::analyzer {

// Throws an Error, which says by how much, if the file would take more than 64 MiB plus 16 times its room on
// the disk. The same goes for its compressed sections by themselves, which may take 1 GiB at most. Debug
// information compresses by less than half as much.
void require_bounded_contents(int file, const CheckedElf& elf);

}  // namespace kreel::analyzer
