#pragma once

#include "format/base/file.h"
#include "recorder/machine/elf_layout.h"

namespace kreel::recorder {

// What the recorder needs of a program or library to probe it.
class ElfFile {
 public:
  // Throws an Error if it is not a readable ELF file.
  explicit ElfFile(const std::string& path);

  bool is_go() const;

  struct Function {
    uint64_t file_offset = 0;
    bool is_indirect = false;  // an IFUNC: this code only picks the one that will run
  };
  std::optional<Function> find_function(std::string_view name) const;
  // Candidates for a "did you mean" hint: up to 4 MiB of names, at most about twice as long as `name`.
  std::vector<std::string> function_names_like(std::string_view name) const;

 private:
  template <typename Visit>
  void for_each_function(Visit visit) const;
  bool is_old_version(const ElfLayout::Function& exported) const;

  UniqueFd fd_;
  CheckedElf elf_;
  ElfLayout layout_;
};

}  // namespace kreel::recorder
