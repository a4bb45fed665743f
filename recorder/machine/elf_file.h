#pragma once

#include <memory>
#include <optional>
#include <string>

#include "format/base/file.h"

struct Elf;

namespace kreel {

// What the recorder needs of a program or library to identify it and to probe it.
class ElfFile {
 public:
  // Throws an Error if it is not a readable ELF file.
  explicit ElfFile(const std::string& path);

  // Raw bytes; empty if it has none.
  std::string build_id() const;
  bool is_go() const;

  struct Function {
    uint64_t file_offset = 0;
    bool is_indirect = false;  // an IFUNC: this code only picks the one that will run
  };
  std::optional<Function> find_function(std::string_view name) const;
  std::vector<std::string> function_names() const;

 private:
  UniqueFd fd_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
};

// The GNU build id among a run of ELF notes, or "".
std::string find_build_id(ByteSpan notes);

}  // namespace kreel
