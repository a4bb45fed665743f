// Opens the file that a process has mapped, even if its path now leads to another file.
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

// Returns nothing unless the file has the module's build id or, if there is none, the inode that was mapped.
std::optional<CodeFile> open_code(const Module& module, const Sighting& sighting);
// Opens the separate debug file, under our root or the process's. The result has the segments of `code`.
std::optional<CodeFile> open_debug_file(const CodeFile& code, Pid pid);

// Searches all processes for one that maps the module, such as the child of one that has exited. Slow.
std::optional<Sighting> find_sighting(const Module& module, Sighting earlier);

// A copy of the recorder's own vDSO, if that is the one that the module stands for.
std::optional<CodeFile> open_vdso(const Module& module);
// The bytes of the recorder's own vDSO, or empty if the module is not that vDSO.
std::string_view vdso_image(const Module& module);

}  // namespace kreel::recorder
