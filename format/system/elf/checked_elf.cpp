#include "format/system/elf/checked_elf.h"

#include <endian.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace kreel {
namespace {

// libelf allocates memory for every section and segment that a file claims. A section count of 0 means that
// the real, unlimited count is stored elsewhere. Unwanted sections are removed from the header here.
template <typename Header>
bool check_counts(Bytes& start, CheckedElf::Parts parts) {
  auto header = load<Header>(start.data());
  if (parts == CheckedElf::Parts::segments) {
    header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
    std::memcpy(start.data(), &header, sizeof header);
  }
  return header.e_phnum <= CheckedElf::kMostSegments && (header.e_shnum > 0 || header.e_shoff == 0) &&
         (parts == CheckedElf::Parts::all || header.e_shnum <= CheckedElf::kFewSections);
}

}  // namespace

std::optional<CheckedElf> CheckedElf::open(int file, Parts parts) {
  constexpr size_t kMostNameBytes = 63, kStartBytes = 4096;
  CheckedElf checked(file);
  Bytes start = checked.read(0, kStartBytes);
  if (start.size() < sizeof(Elf64_Ehdr) || start[EI_DATA] != ELFDATA2LSB) return std::nullopt;
  if (!(start[EI_CLASS] == ELFCLASS64 ? check_counts<Elf64_Ehdr>(start, parts)
                                      : check_counts<Elf32_Ehdr>(start, parts)))
    return std::nullopt;

  elf_version(EV_CURRENT);
  // Use read and not mmap: if a mapped file were truncated, this process would get SIGBUS.
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(
      parts == Parts::segments ? elf_memory(reinterpret_cast<char*>(start.data()), start.size())
                               : elf_begin(file, ELF_C_READ, nullptr),
      elf_end);
  if (gelf_getehdr(elf.get(), &checked.header_) == nullptr) return std::nullopt;
  GElf_Phdr segment{};
  for (int i = 0; gelf_getphdr(elf.get(), i, &segment) != nullptr; ++i) checked.segments_.push_back(segment);
  if (parts == Parts::segments) return checked;
  GElf_Shdr header{};
  for (size_t i = 0; gelf_getshdr(elf_getscn(elf.get(), i), &header) != nullptr; ++i)
    checked.sections_.push_back({"", header});

  if (checked.header_.e_shstrndx >= checked.sections_.size()) return checked;
  const GElf_Shdr names = checked.sections_[checked.header_.e_shstrndx].header;
  // libdw decompresses sections by name. Refuse compressed names, as we must check the names that it sees.
  if ((names.sh_flags & SHF_COMPRESSED) != 0) return std::nullopt;
  for (Section& section : checked.sections_) {
    const Bytes text = checked.read(names.sh_offset + section.header.sh_name, kMostNameBytes);
    section.name.assign(text.begin(), std::ranges::find(text, 0));
  }
  return checked;
}

Bytes CheckedElf::read(uint64_t offset, uint64_t size) const {
  Bytes bytes(size);
  const ssize_t got = pread(file_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
  bytes.resize(static_cast<size_t>(std::max<ssize_t>(got, 0)));
  return bytes;
}

Bytes CheckedElf::read(const Section& section, size_t most) const {
  return read(section.header.sh_offset, std::min<uint64_t>(section.header.sh_size, most));
}

uint64_t CheckedElf::loaded_size(const Section& section) const {
  if (section.header.sh_type == SHT_NOBITS) return 0;
  const bool is_compressed = (section.header.sh_flags & SHF_COMPRESSED) != 0;
  if (!is_compressed && !section.name.starts_with(".z")) return section.header.sh_size;
  Bytes start = read(section, sizeof(Elf64_Chdr));
  start.resize(sizeof(Elf64_Chdr));
  // In the older .zdebug format, the header is "ZLIB" followed by the big-endian size.
  const uint64_t inflated =
      !is_compressed ? (as_text(start).starts_with("ZLIB") ? be64toh(load<uint64_t>(&start[4])) : 0)
      : is_64_bit()  ? load<Elf64_Chdr>(start.data()).ch_size
                     : load<Elf32_Chdr>(start.data()).ch_size;
  return std::max(inflated, section.header.sh_size);
}

std::string CheckedElf::build_id() const {
  constexpr uint64_t kMostNoteBytes = 4096;
  std::string id;
  for (const GElf_Phdr& segment : segments_) {
    if (id.empty() && segment.p_type == PT_NOTE)
      id = find_build_id(read(segment.p_offset, std::min(segment.p_filesz, kMostNoteBytes)));
  }
  for (const Section& section : sections_) {
    if (id.empty() && section.header.sh_type == SHT_NOTE) id = find_build_id(read(section, kMostNoteBytes));
  }
  return id;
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
