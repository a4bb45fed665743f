#include "recorder/machine/elf_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>

#include <algorithm>

#include "format/base/error.h"

namespace kreel {
namespace {

std::vector<GElf_Phdr> segments(Elf* elf, uint32_t type) {
  std::vector<GElf_Phdr> found;
  GElf_Phdr header{};
  for (int i = 0; gelf_getphdr(elf, i, &header) != nullptr; ++i) {
    if (header.p_type == type) found.push_back(header);
  }
  return found;
}

template <typename Visit>
void for_each_section(Elf* elf, Visit visit) {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    if (GElf_Shdr header{}; gelf_getshdr(section, &header) != nullptr) visit(section, header);
  }
}

// Leaves out the old versions of a symbol, which newly built programs do not call.
template <typename Visit>
void for_each_function(Elf* elf, Visit visit) {
  constexpr GElf_Versym kHidden = 0x8000;
  Elf_Data* versions = nullptr;
  for_each_section(elf, [&](Elf_Scn* section, const GElf_Shdr& header) {
    if (header.sh_type == SHT_GNU_versym) versions = elf_getdata(section, nullptr);
  });
  for_each_section(elf, [&](Elf_Scn* section, const GElf_Shdr& header) {
    if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) return;
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Sym symbol{};
    for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      const int type = GELF_ST_TYPE(symbol.st_info);
      if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF) continue;
      GElf_Versym version = 0;
      if (header.sh_type == SHT_DYNSYM) gelf_getversym(versions, i, &version);
      const char* name = elf_strptr(elf, header.sh_link, symbol.st_name);
      if (name != nullptr && (version & kHidden) == 0) visit(std::string_view(name), symbol);
    }
  });
}

}  // namespace

ElfFile::ElfFile(const std::string& path) : elf_(nullptr, elf_end) {
  // Merely opening a device or a FIFO can have effects.
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) throw SystemError("cannot open " + path);
  if (S_ISREG(status.st_mode)) {
    fd_ = open_file(path, O_RDONLY | O_NONBLOCK);
    elf_version(EV_CURRENT);
    elf_.reset(elf_begin(fd_.get(), ELF_C_READ, nullptr));
  }
  if (elf_kind(elf_.get()) != ELF_K_ELF) throw Error(path + " is not a program or library in ELF format");
}

std::string ElfFile::build_id() const {
  constexpr uint64_t kMostNoteBytes = 4096;
  for (const GElf_Phdr& segment : segments(elf_.get(), PT_NOTE)) {
    const Elf_Data* notes = elf_getdata_rawchunk(elf_.get(), static_cast<int64_t>(segment.p_offset),
                                                 std::min(segment.p_filesz, kMostNoteBytes), ELF_T_BYTE);
    if (notes == nullptr) continue;
    std::string id = find_build_id({static_cast<const uint8_t*>(notes->d_buf), notes->d_size});
    if (!id.empty()) return id;
  }
  return "";
}

bool ElfFile::is_go() const {
  size_t names = 0;
  if (elf_getshdrstrndx(elf_.get(), &names) != 0) return false;
  bool found = false;
  for_each_section(elf_.get(), [&](Elf_Scn*, const GElf_Shdr& header) {
    const char* text = elf_strptr(elf_.get(), names, header.sh_name);
    const std::string_view name = text != nullptr ? text : "";
    found |= name == ".go.buildinfo" || name == ".note.go.buildid" || name.ends_with(".gopclntab");
  });
  return found;
}

std::optional<ElfFile::Function> ElfFile::find_function(std::string_view name) const {
  std::optional<GElf_Sym> best;
  for_each_function(elf_.get(), [&](std::string_view candidate, const GElf_Sym& symbol) {
    if (candidate == name && (!best || GELF_ST_BIND(best->st_info) == STB_LOCAL)) best = symbol;
  });
  if (!best) return std::nullopt;
  for (const GElf_Phdr& segment : segments(elf_.get(), PT_LOAD)) {
    if (best->st_value < segment.p_vaddr || best->st_value - segment.p_vaddr >= segment.p_filesz) continue;
    return Function{best->st_value - segment.p_vaddr + segment.p_offset,
                    GELF_ST_TYPE(best->st_info) == STT_GNU_IFUNC};
  }
  return std::nullopt;
}

std::vector<std::string> ElfFile::function_names() const {
  std::vector<std::string> names;
  for_each_function(elf_.get(), [&](std::string_view name, const GElf_Sym&) { names.emplace_back(name); });
  return names;
}

std::string find_build_id(ByteSpan notes) {
  const auto padded = [](uint64_t size) { return (size + 3) & ~uint64_t{3}; };
  while (notes.size() >= sizeof(Elf64_Nhdr)) {
    const auto note = load<Elf64_Nhdr>(notes.data());
    const uint64_t content = sizeof note + padded(note.n_namesz);
    if (content + note.n_descsz > notes.size()) break;
    const std::string_view owner = as_text(notes.subspan(sizeof note, note.n_namesz));
    if (note.n_type == NT_GNU_BUILD_ID && owner.substr(0, owner.find('\0')) == "GNU") {
      return std::string(as_text(notes.subspan(content, note.n_descsz)));
    }
    notes = notes.subspan(std::min(content + padded(note.n_descsz), notes.size()));
  }
  return "";
}

}  // namespace kreel
