#pragma once

#include "format/base/file.h"
#include "format/recording/presets/preset.h"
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
  // Leaves out IFUNCs.
  std::vector<UserFunction> functions(const std::function<bool(std::string_view)>& is_wanted) const;
  // Follows the jumps of x86-64 or arm64 code from this offset, also into the file's other functions. It
  // finds the first 16 returns and 24 stores.
  FunctionBody follow(uint64_t offset) const;

  // What the dynamic linker is told to load.
  struct Needs {
    std::string interpreter;
    std::vector<std::string> libraries;
    std::string folders;  // to search first, separated by colons
  };
  Needs needs() const;

 private:
  template <typename Visit>
  void for_each_function(Visit visit) const;
  std::optional<uint64_t> offset_of(uint64_t address) const;
  std::optional<uint64_t> function_in_slot(uint64_t address) const;
  bool is_old_version(const ElfLayout::Function& exported) const;

  UniqueFd fd_;
  CheckedElf elf_;
  ElfLayout layout_;
};

}  // namespace kreel::recorder
