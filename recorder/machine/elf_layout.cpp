#include "recorder/user_symbols/elf_layout.h"

#include <gelf.h>
#include <unistd.h>

#include <array>

#include "recorder/machine/elf_file.h"

namespace kreel {
namespace {

// libelf makes room for every section and segment that a file claims to have.
bool has_plausible_counts(int file) {
  constexpr unsigned kMostSections = 1024, kMostSegments = 256;
  std::array<uint8_t, sizeof(Elf64_Ehdr)> bytes{};
  if (pread(file, bytes.data(), bytes.size(), 0) <= 0 || bytes[EI_DATA] != ELFDATA2LSB) return false;
  const auto is_plausible = [](const auto& header) {
    return header.e_phnum <= kMostSegments && header.e_shnum <= kMostSections &&
           (header.e_shnum > 0 || header.e_shoff == 0);
  };
  return bytes[EI_CLASS] == ELFCLASS64 ? is_plausible(load<Elf64_Ehdr>(bytes.data()))
                                       : is_plausible(load<Elf32_Ehdr>(bytes.data()));
}

void look_for_build_id(int file, uint64_t offset, uint64_t size, std::string& build_id) {
  if (!build_id.empty()) return;
  std::array<uint8_t, 4096> notes;
  const ssize_t got =
      pread(file, notes.data(), std::min<uint64_t>(size, notes.size()), static_cast<off_t>(offset));
  if (got > 0) build_id = find_build_id(ByteSpan(notes).first(static_cast<size_t>(got)));
}

std::optional<ElfLayout::SymbolSection> describe_symbols(Elf* elf, const GElf_Shdr& header) {
  constexpr uint64_t kMostSymbols = 16 << 20;
  const bool is_64_bit = gelf_getclass(elf) == ELFCLASS64;
  const uint64_t count = header.sh_size / (is_64_bit ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
  GElf_Shdr names{};
  if (gelf_getshdr(elf_getscn(elf, header.sh_link), &names) == nullptr || names.sh_type != SHT_STRTAB)
    return std::nullopt;
  return {{header.sh_offset, std::min(count, kMostSymbols), names.sh_offset, names.sh_size, is_64_bit,
           header.sh_type == SHT_SYMTAB}};
}

}  // namespace

std::optional<ElfLayout> ElfLayout::read(int file) {
  if (!has_plausible_counts(file)) return std::nullopt;
  elf_version(EV_CURRENT);
  // Read and not mapped: a mapped file that somebody truncates would kill the recorder.
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file, ELF_C_READ, nullptr), elf_end);
  if (elf_kind(elf.get()) != ELF_K_ELF) return std::nullopt;

  ElfLayout layout;
  GElf_Phdr segment{};
  for (int i = 0; gelf_getphdr(elf.get(), i, &segment) != nullptr; ++i) {
    if (segment.p_type == PT_NOTE)
      look_for_build_id(file, segment.p_offset, segment.p_filesz, layout.build_id);
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0)
      layout.code.push_back({segment.p_vaddr, segment.p_offset, segment.p_filesz});
  }
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header{};
    if (gelf_getshdr(section, &header) == nullptr) continue;
    if (header.sh_type == SHT_NOTE)
      look_for_build_id(file, header.sh_offset, header.sh_size, layout.build_id);
    if (header.sh_type == SHT_SYMTAB || (header.sh_type == SHT_DYNSYM && !layout.symbols))
      layout.symbols = describe_symbols(elf.get(), header);
  }
  return layout;
}

}  // namespace kreel
