#include "recorder/machine/elf_layout.h"

#include <unistd.h>

#include <array>
#include <cstring>

#include "format/base/limits.h"

namespace kreel::recorder {
namespace {

std::optional<ElfLayout::SymbolSection> describe_symbols(const CheckedElf& elf, const GElf_Shdr& header) {
  constexpr uint64_t kMostSymbols = 16 << 20;
  if (header.sh_link >= elf.sections().size()) return std::nullopt;
  const GElf_Shdr& names = elf.sections()[header.sh_link].header;
  if (names.sh_type != SHT_STRTAB || ((header.sh_flags | names.sh_flags) & SHF_COMPRESSED) != 0)
    return std::nullopt;
  const uint64_t count = header.sh_size / (elf.is_64_bit() ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
  return {{header.sh_offset, std::min(count, kMostSymbols), names.sh_offset, names.sh_size, elf.is_64_bit(),
           header.sh_type == SHT_SYMTAB}};
}

template <typename Entry>
void read_functions(int file, const ElfLayout::SymbolSection& section,
                    const std::function<void(const ElfLayout::Function&)>& visit) {
  std::array<Entry, 1024> piece;
  for (uint64_t done = 0; done < section.count; done += piece.size()) {
    const size_t count = std::min<uint64_t>(piece.size(), section.count - done);
    const auto place = static_cast<off_t>(section.offset + done * sizeof(Entry));
    if (pread(file, piece.data(), count * sizeof(Entry), place) !=
        static_cast<ssize_t>(count * sizeof(Entry)))
      return;
    for (size_t i = 0; i < count; ++i) {
      const Entry& entry = piece[i];
      const int type = ELF64_ST_TYPE(entry.st_info);
      if ((type != STT_FUNC && type != STT_GNU_IFUNC) || entry.st_shndx == SHN_UNDEF) continue;
      visit({done + i, entry.st_value, entry.st_size, entry.st_name,
             ELF64_ST_BIND(entry.st_info) == STB_LOCAL, type == STT_GNU_IFUNC});
    }
  }
}

}  // namespace

ElfLayout::ElfLayout(const CheckedElf& elf) : build_id(elf.build_id()) {
  for (const GElf_Phdr& segment : elf.segments()) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0)
      code.push_back({segment.p_vaddr, segment.p_offset, segment.p_filesz});
  }
  for (const CheckedElf::Section& section : elf.sections()) {
    if (section.header.sh_type == SHT_SYMTAB) symbols = describe_symbols(elf, section.header);
    if (section.header.sh_type == SHT_DYNSYM) exported = describe_symbols(elf, section.header);
  }
  if (!symbols) symbols = exported;
}

void ElfLayout::SymbolSection::for_each_function(int file,
                                                 const std::function<void(const Function&)>& visit) const {
  is_64_bit ? read_functions<Elf64_Sym>(file, *this, visit) : read_functions<Elf32_Sym>(file, *this, visit);
}

std::string ElfLayout::SymbolSection::read_name(int file, uint32_t name) const {
  if (name >= names_size) return "";
  std::array<char, limits::kSymbolNameBytes> text;
  const size_t most = std::min<uint64_t>(text.size(), names_size - name);
  const ssize_t got = pread(file, text.data(), most, static_cast<off_t>(names_offset + name));
  return {text.data(), got > 0 ? strnlen(text.data(), static_cast<size_t>(got)) : 0};
}

}  // namespace kreel::recorder
