// Where things are in an ELF file. Any user can have any file mapped, so nothing here trusts its sizes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kreel {

struct ElfLayout {
  struct Segment {
    uint64_t address;
    uint64_t offset;
    uint64_t size;
  };
  struct SymbolSection {
    uint64_t offset;
    uint64_t count;
    uint64_t names_offset;
    uint64_t names_size;
    bool is_64_bit;
    bool is_full;  // .symtab, and not just the exported symbols
  };

  std::string build_id;
  std::vector<Segment> code;
  std::optional<SymbolSection> symbols;  // the fuller, if there are two

  // Nothing if it is not ELF.
  static std::optional<ElfLayout> read(int file);
};

}  // namespace kreel
