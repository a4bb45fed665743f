// The functions of an ELF file by file offset, in 16 bytes each. Their names stay in the file.
#pragma once

#include <span>

#include "format/model/module.h"
#include "recorder/machine/elf_layout.h"

namespace kreel::recorder {

class FunctionIndex {
 public:
  // `layout.symbols` describes `file`. If the index would exceed `max_bytes`, it keeps only the functions at
  // `offsets`, which must be sorted.
  FunctionIndex(int file, const ElfLayout& layout, size_t max_bytes, std::span<const uint64_t> offsets);

  bool is_whole() const { return is_whole_; }
  size_t memory() const { return functions_.capacity() * sizeof(Function); }
  // `file` is the one that was indexed.
  std::optional<Symbol> find(int file, uint64_t offset) const;

 private:
  struct Function {
    uint64_t address;  // a file offset
    uint32_t size;
    uint32_t name : 31;
    uint32_t is_local : 1;
  };

  template <typename Visit>
  void read_functions(int file, const ElfLayout& layout, Visit visit) const;

  ElfLayout::SymbolSection section_;
  std::vector<Function> functions_;  // by address
  bool is_whole_ = true;
};

}  // namespace kreel::recorder
