// Where the code and the symbols of an ELF file are. Symbols are read in pieces, as a whole table can be
// larger than the recorder's budget.
#pragma once

#include <functional>

#include "format/system/elf/checked_elf.h"

namespace kreel::recorder {

struct ElfLayout {
  struct Segment {
    uint64_t address;
    uint64_t offset;
    uint64_t size;
  };
  struct Function {
    uint64_t number;  // its index in the symbol table
    uint64_t address;
    uint64_t size;
    uint32_t name;
    bool is_local;
    bool is_indirect;  // an IFUNC: this code only picks the one that will run
  };
  struct SymbolSection {
    uint64_t offset;
    uint64_t count;
    uint64_t names_offset;
    uint64_t names_size;
    bool is_64_bit;
    bool is_full;  // .symtab, and not just the exported symbols

    // Visits the functions that the file defines, and not those that it imports.
    void for_each_function(int file, const std::function<void(const Function&)>& visit) const;
    std::string read_name(int file, uint32_t name) const;
  };

  std::string build_id;
  std::vector<Segment> code;
  std::optional<SymbolSection> exported;
  std::optional<SymbolSection> symbols;  // .symtab if there is one, else .dynsym

  explicit ElfLayout(const CheckedElf& elf);
};

}  // namespace kreel::recorder
