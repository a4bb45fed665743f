#include "recorder/machine/elf_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "format/base/error.h"
#include "format/base/regular_file.h"

namespace kreel::recorder {
namespace {

CheckedElf open_program(int file, const std::string& path) {
  if (file < 0 && faccessat(AT_FDCWD, path.c_str(), R_OK, AT_EACCESS) != 0)
    throw SystemError("cannot open " + path);
  if (auto elf = CheckedElf::open(file, CheckedElf::Parts::small)) return std::move(*elf);
  throw Error(fmt::format("{} is not a program or library in ELF format, of up to {} sections", path,
                          CheckedElf::kFewSections));
}

}  // namespace

ElfFile::ElfFile(const std::string& path)
    : fd_(open_regular_file(path)), elf_(open_program(fd_.get(), path)), layout_(elf_) {}

// Whether this is an old version of a versioned symbol, which newly linked programs do not call.
bool ElfFile::is_old_version(const ElfLayout::Function& exported) const {
  constexpr GElf_Versym kHidden = 0x8000;
  for (const CheckedElf::Section& section : elf_.sections()) {
    if (section.header.sh_type != SHT_GNU_versym) continue;
    GElf_Versym version = 0;
    const auto place = static_cast<off_t>(section.header.sh_offset + exported.number * sizeof version);
    return pread(fd_.get(), &version, sizeof version, place) > 0 && (version & kHidden) != 0;
  }
  return false;
}

template <typename Visit>
void ElfFile::for_each_function(Visit visit) const {
  const auto read = [&](const ElfLayout::SymbolSection& section) {
    section.for_each_function(fd_.get(), [&](const ElfLayout::Function& function) {
      if (section.is_full || !is_old_version(function))
        visit(section.read_name(fd_.get(), function.name), function);
    });
  };
  if (layout_.exported) read(*layout_.exported);
  if (layout_.symbols && layout_.symbols->is_full) read(*layout_.symbols);
}

bool ElfFile::is_go() const {
  return std::ranges::any_of(elf_.sections(), [](const CheckedElf::Section& section) {
    return section.name == ".go.buildinfo" || section.name == ".note.go.buildid" ||
           section.name.ends_with(".gopclntab");
  });
}

std::optional<ElfFile::Function> ElfFile::find_function(std::string_view name) const {
  std::optional<ElfLayout::Function> best;
  for_each_function([&](std::string_view candidate, const ElfLayout::Function& function) {
    if (candidate == name && (!best || best->is_local)) best = function;
  });
  if (!best) return std::nullopt;
  for (const ElfLayout::Segment& segment : layout_.code) {
    if (const uint64_t into = best->address - segment.address; into < segment.size)
      return Function{segment.offset + into, best->is_indirect};
  }
  return std::nullopt;
}

std::vector<std::string> ElfFile::function_names_like(std::string_view name) const {
  constexpr size_t kMostBytes = 4 << 20;
  std::vector<std::string> names;
  size_t bytes = 0;
  for_each_function([&](std::string candidate, const ElfLayout::Function&) {
    if (bytes > kMostBytes || candidate.size() > 2 * name.size() + 2) return;
    bytes += sizeof(std::string) + candidate.size();
    names.push_back(std::move(candidate));
  });
  return names;
}

}  // namespace kreel::recorder
