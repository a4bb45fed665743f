#include "analyzer/replay/symbols/elf_image.h"

#include <algorithm>

#include "analyzer/replay/symbols/elf_limits.h"
#include "format/model/elf_names.h"

namespace kreel::analyzer {
namespace {

// Turns off libdw's own search, which trusts paths and asks servers. FileFinder searches instead.
int find_no_file(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word, char**) {
  return -1;
}

constexpr Dwfl_Callbacks kCallbacks{.find_debuginfo = find_no_file,
                                    .section_address = dwfl_offline_section_address};

}  // namespace

std::string read_build_id(int file) {
  const auto elf = CheckedElf::open(file, CheckedElf::Parts::all);
  return elf ? elf->build_id() : "";
}

std::unique_ptr<ElfImage> ElfImage::open(UniqueFd file) {
  const auto elf = CheckedElf::open(file.get(), CheckedElf::Parts::all);
  if (!elf) return nullptr;
  require_bounded_contents(file.get(), *elf);
  // A kernel module is relocatable. Place it above 0, because address 0 marks discarded code.
  const GElf_Addr base = elf->header().e_type == ET_REL ? 1 << 20 : 0;
  std::unique_ptr<ElfImage> image(new ElfImage);
  image->session_.reset(dwfl_begin(&kCallbacks));
  image->module_ = dwfl_report_elf(image->session_.get(), "", "", file.get(), base, true);
  if (image->module_ == nullptr) return nullptr;
  file.release();
  dwfl_report_end(image->session_.get(), nullptr, nullptr);

  for (const CheckedElf::Section& section : elf->sections()) {
    if (section.header.sh_type != SHT_NOBITS) image->sections_.push_back(section.name);
  }
  for (const GElf_Phdr& segment : elf->segments()) {
    if (segment.p_type == PT_LOAD) image->segments_.push_back(segment);
  }
  return image;
}

bool ElfImage::has_section(std::string_view name) const { return std::ranges::count(sections_, name) > 0; }

std::optional<uint64_t> ElfImage::address_of(const Mapping& mapping, uint64_t offset) const {
  for (const GElf_Phdr& segment : segments_) {
    if ((segment.p_flags & PF_X) == 0) continue;
    if (!has_code() && segment.p_filesz != segment.p_memsz) return address_without_offsets(mapping, offset);
    if (offset - segment.p_offset < segment.p_filesz) return offset - segment.p_offset + segment.p_vaddr;
  }
  return std::nullopt;
}

// A debug file made by objcopy keeps the addresses and sizes of segments, but not their file offsets. A
// mapping is known to begin at the code segment if it starts the file, or is exactly that segment's size.
std::optional<uint64_t> ElfImage::address_without_offsets(const Mapping& mapping, uint64_t offset) const {
  const auto is_code = [](const GElf_Phdr& segment) { return (segment.p_flags & PF_X) != 0; };
  if (std::ranges::count_if(segments_, is_code) != 1) return std::nullopt;
  const GElf_Phdr& code = *std::ranges::find_if(segments_, is_code);
  for (const uint64_t page : {4U << 10, 16U << 10, 64U << 10}) {
    const uint64_t first = code.p_vaddr / page * page;
    const uint64_t size = (code.p_vaddr + code.p_memsz + page - 1) / page * page - first;
    const bool starts_file = mapping.offset == 0 && &code == segments_.data() && first == code.p_vaddr;
    if (starts_file || (size == mapping.end - mapping.start && (mapping.start | mapping.offset) % page == 0))
      return first + offset - mapping.offset;
  }
  return std::nullopt;
}

void ElfImage::list_functions() {
  if (std::exchange(has_listed_, true)) return;
  const int count = dwfl_module_getsymtab(module_);
  for (int i = 1; i < count; ++i) {
    GElf_Sym symbol{};
    GElf_Addr address = 0;
    const char* name = dwfl_module_getsym_info(module_, i, &symbol, &address, nullptr, nullptr, nullptr);
    const int type = GELF_ST_TYPE(symbol.st_info);
    if (name == nullptr || (type != STT_FUNC && type != STT_GNU_IFUNC)) continue;
    if (symbol.st_size == 0 || symbol.st_shndx == SHN_UNDEF) continue;
    functions_.push_back({address, symbol.st_size, name, GELF_ST_BIND(symbol.st_info) == STB_LOCAL});
  }
  std::ranges::sort(functions_, {}, &Function::address);
}

std::optional<Symbol> ElfImage::function_at(uint64_t address) {
  list_functions();
  const auto after = std::ranges::upper_bound(functions_, address, {}, &Function::address);
  return choose_function(std::span(functions_.begin(), after), address,
                         [](const Function& function) { return function.name; });
}

std::optional<Symbol> ElfImage::function_named(std::string_view name) {
  list_functions();
  const auto name_of = [](const Function* function) { return std::string_view(function->name); };
  if (by_name_.empty()) {
    for (const Function& function : functions_) by_name_.push_back(&function);
    std::ranges::sort(by_name_, {}, name_of);
  }
  const auto found = std::ranges::equal_range(by_name_, name, {}, name_of);
  if (found.size() != 1) return std::nullopt;
  return Symbol{found.front()->address, found.front()->size, std::string(name)};
}

std::optional<uint64_t> ElfImage::label_named(std::string_view name) {
  for (int i = dwfl_module_getsymtab(module_); i-- > 1;) {
    GElf_Sym symbol{};
    GElf_Addr address = 0;
    const char* found = dwfl_module_getsym_info(module_, i, &symbol, &address, nullptr, nullptr, nullptr);
    if (found != nullptr && found == name && symbol.st_shndx != SHN_UNDEF) return address;
  }
  return std::nullopt;
}

Dwarf* ElfImage::dwarf() {
  Dwarf_Addr bias = 0;
  return has_dwarf() || has_section(".debug_frame") ? dwfl_module_getdwarf(module_, &bias) : nullptr;
}

Dwarf_CFI* ElfImage::exception_frames() {
  Dwarf_Addr bias = 0;
  return has_section(".eh_frame") ? dwfl_module_eh_cfi(module_, &bias) : nullptr;
}

}  // namespace kreel::analyzer
