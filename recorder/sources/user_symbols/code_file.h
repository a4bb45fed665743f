// Opens the very file that a process has mapped, wherever its path now leads.
#pragma once

#include "format/base/file.h"
#include "recorder/machine/elf_layout.h"
#include "recorder/machine/mapped_files.h"
#include "recorder/sources/user_symbols/module_reader.h"

namespace kreel::recorder {

struct CodeFile {
  UniqueFd file;
  FileStamp stamp;
  ElfLayout layout;

  bool is_unchanged() const { return FileStamp::of(file.get()) == stamp; }
};

// Each gives nothing unless the file has the module's build id or, lacking one, the inode that was mapped.
std::optional<CodeFile> open_code(const Module& module, const Sighting& sighting);
// The separate debug file, in the process's root or in ours, with the segments of `code`.
std::optional<CodeFile> open_debug_file(const CodeFile& code, Pid pid);

// Searches all processes for one that maps the module, such as the child of one that has gone. Slow.
std::optional<Sighting> find_sighting(const Module& module, Sighting earlier);

// A copy of the recorder's own vDSO, if that is the one that the module stands for.
std::optional<CodeFile> open_vdso(const Module& module);
// Empty if the module is another.
std::string_view vdso_image(const Module& module);

}  // namespace kreel::recorder
