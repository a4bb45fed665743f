#include "recorder/machine/elf_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <set>

#include "format/base/contains.h"
#include "format/base/error.h"
#include "format/base/regular_file.h"
#include "recorder/machine/instruction.h"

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
  const auto offset = best ? offset_of(best->address) : std::nullopt;
  return offset ? std::optional(Function{*offset, best->is_indirect}) : std::nullopt;
}

std::optional<uint64_t> ElfFile::offset_of(uint64_t address) const {
  for (const ElfLayout::Segment& segment : layout_.code) {
    if (const uint64_t into = address - segment.address; into < segment.size) return segment.offset + into;
  }
  return std::nullopt;
}

std::vector<UserFunction> ElfFile::functions(const std::function<bool(std::string_view)>& is_wanted) const {
  constexpr size_t kMost = 512;
  std::vector<UserFunction> found;
  for_each_function([&](const std::string& name, const ElfLayout::Function& function) {
    if (function.is_indirect || found.size() == kMost || !is_wanted(name) ||
        std::ranges::count(found, name, &UserFunction::name) > 0)
      return;
    if (const auto offset = offset_of(function.address)) found.push_back({name, *offset});
  });
  return found;
}

// The function of this file that the dynamic linker normally puts into a slot of the global offset table.
std::optional<uint64_t> ElfFile::function_in_slot(uint64_t address) const {
  constexpr size_t kMostBytes = 1 << 20;
  for (const CheckedElf::Section& section : elf_.sections()) {
    const Bytes entries =
        section.name == ".rela.plt" && layout_.exported ? elf_.read(section, kMostBytes) : Bytes();
    for (size_t at = 0; at + sizeof(Elf64_Rela) <= entries.size(); at += sizeof(Elf64_Rela)) {
      const auto entry = load<Elf64_Rela>(&entries[at]);
      if (entry.r_offset != address) continue;
      std::optional<uint64_t> found;
      layout_.exported->for_each_function(fd_.get(), [&](const ElfLayout::Function& function) {
        if (function.number == ELF64_R_SYM(entry.r_info) && !function.is_indirect) found = function.address;
      });
      return found;
    }
  }
  return std::nullopt;
}

FunctionBody ElfFile::follow(uint64_t offset) const {
  using enum Instruction::Kind;
  constexpr size_t kMostInstructions = 4096, kMostReturns = 16, kMostStores = 24;
  const bool is_arm64 = elf_.header().e_machine == EM_AARCH64;
  const auto name_of = is_arm64 ? arm64_register : x86_register;
  std::deque<uint64_t> starts;  // addresses
  for (const ElfLayout::Segment& segment : layout_.code) {
    if (offset - segment.offset < segment.size && (is_arm64 || elf_.header().e_machine == EM_X86_64))
      starts.push_back(segment.address + offset - segment.offset);
  }
  FunctionBody body;
  for (std::set<uint64_t> seen; !starts.empty(); starts.pop_front()) {
    bool follows_call = false;
    for (uint64_t address = starts.front(); seen.size() < kMostInstructions && seen.insert(address).second;) {
      std::array<uint8_t, Instruction::kMostBytes> code{};
      const auto place = offset_of(address);
      const ssize_t size = place ? pread(fd_.get(), code.data(), code.size(), static_cast<off_t>(*place)) : 0;
      const ByteSpan bytes = ByteSpan(code).first(static_cast<size_t>(std::max<ssize_t>(size, 0)));
      const auto one = is_arm64 ? decode_arm64(bytes, address) : decode_x86(bytes);
      // Padding follows a call that never returns, and then another function.
      if (!one || !place || (one->kind == padding && follows_call)) break;
      follows_call = one->kind == call;
      address += one->size;
      const uint64_t target = address + static_cast<uint64_t>(one->target);
      if (one->kind == branch || one->kind == jump) starts.push_back(target);
      if (const auto function = one->kind == jump_through ? function_in_slot(target) : std::nullopt)
        starts.push_back(*function);
      if (one->kind == ret && body.returns.size() < kMostReturns) body.returns.push_back(*place);
      if (one->kind == store && name_of(one->address) != "%sp" && body.stores.size() < kMostStores)
        body.stores.push_back({*place, name_of(one->value), name_of(one->address)});
      if (is_one_of(one->kind, {jump, jump_through, stop, ret})) break;
    }
  }
  return body;
}

ElfFile::Needs ElfFile::needs() const {
  constexpr size_t kMostBytes = 16 << 10;
  Needs needs;
  for (const CheckedElf::Section& section : elf_.sections()) {
    if (section.name == ".interp") {
      const Bytes path = elf_.read(section, kMostBytes);
      needs.interpreter.assign(path.begin(), std::ranges::find(path, 0));
    }
    const bool is_dynamic = section.header.sh_type == SHT_DYNAMIC && elf_.is_64_bit() && layout_.exported;
    const Bytes entries = is_dynamic ? elf_.read(section, kMostBytes) : Bytes();
    for (size_t at = 0; at + sizeof(Elf64_Dyn) <= entries.size(); at += sizeof(Elf64_Dyn)) {
      const auto entry = load<Elf64_Dyn>(&entries[at]);
      const auto text = [&] {
        return layout_.exported->read_name(fd_.get(), static_cast<uint32_t>(entry.d_un.d_val));
      };
      if (entry.d_tag == DT_NEEDED) needs.libraries.push_back(text());
      if (entry.d_tag == DT_RPATH || entry.d_tag == DT_RUNPATH) needs.folders = text();
    }
  }
  return needs;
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
