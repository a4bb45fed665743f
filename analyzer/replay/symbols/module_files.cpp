#include "analyzer/replay/symbols/module_files.h"

#include <elfutils/libdwelf.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "analyzer/replay/symbols/kernel_anchor.h"
#include "format/base/error.h"

namespace kreel::analyzer {
namespace {

// A kernel's offsets depend on where it was loaded, so find the address through the function's name.
std::optional<uint64_t> kernel_address(ElfImage& image, const Location& location, bool is_caller,
                                       const Symbol* recorded) {
  const auto function = recorded != nullptr ? image.function_named(recorded->name) : std::nullopt;
  if (!function) return std::nullopt;
  uint64_t into = location.symbol_offset() - recorded->start;
  if (is_caller && into > 0) --into;  // from the return address to the call
  return into < function->size ? std::optional(function->start + into) : std::nullopt;
}

}  // namespace

// Each file holds a descriptor, and the command needs some of its own.
bool ModuleFiles::may_open(const Module& module) const {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return finder_.can_find(module.build_id) && open_files_ < limit.rlim_cur * 3 / 4;
}

std::unique_ptr<ElfImage> ModuleFiles::counted(std::unique_ptr<ElfImage> image) {
  open_files_ += image != nullptr;
  return image;
}

ElfImage* ModuleFiles::code_of(const Module& module) {
  auto& code = files_[module.key].code;
  if (code) return code->get();
  if (module.kind == ModuleKind::vdso) return nullptr;  // until set_vdso_image()
  code.emplace();
  if (module.in_kernel() || !may_open(module)) return nullptr;
  auto image = finder_.find(module.build_id, module.name, &ElfImage::has_code);
  *code = counted(image ? std::move(image) : finder_.fetch_code(module.build_id));
  return code->get();
}

ElfImage* ModuleFiles::names_of(const Module& module) {
  Files& files = files_[module.key];
  if (files.names) return files.names->get();
  files.names.emplace();
  if (!may_open(module)) return nullptr;
  auto image = finder_.find(module.build_id, module.name, &ElfImage::has_dwarf);
  if (!image) image = finder_.fetch_debug_file(module.build_id);
  if (!image) image = finder_.find(module.build_id, module.name, &ElfImage::has_symbol_table);
  *files.names = counted(std::move(image));
  if (*files.names && (*files.names)->has_dwarf()) open_lines(files);
  if (*files.names && !anchor_of(module).empty())
    files.anchor = (*files.names)->label_named(anchor_of(module));
  return files.names->get();
}

void ModuleFiles::open_lines(Files& files) {
  Dwarf* dwarf = (*files.names)->dwarf();
  if (dwarf == nullptr) return;
  const char* path = nullptr;
  const void* id = nullptr;
  // Find the dwz file by build id. libdw would accept any file at that path.
  if (const ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &path, &id); size > 0) {
    const std::string build_id(static_cast<const char*>(id), static_cast<size_t>(size));
    auto image = finder_.find(build_id, path, &ElfImage::has_dwarf_strings);
    files.shared = counted(image ? std::move(image) : finder_.fetch_debug_file(build_id));
    if (!files.shared || files.shared->dwarf() == nullptr) return;
    // dwz never links that file to a further one, so do not let libdw follow such a link.
    if (dwelf_dwarf_gnu_debugaltlink(files.shared->dwarf(), &path, &id) > 0) return;
    dwarf_setalt(dwarf, files.shared->dwarf());
  }
  files.lines.emplace(dwarf);
}

bool ModuleFiles::has_any(const Module& module) {
  return module.in_kernel() ? names_of(module) != nullptr : finder_.can_find(module.build_id);
}

std::optional<Symbol> ModuleFiles::describe(const Location& location, bool is_caller,
                                            const Symbol* recorded) {
  const Module& module = *location.mapping->module;
  const uint64_t offset = location.symbol_offset();
  ElfImage* image = names_of(module);
  if (image == nullptr && recorded == nullptr) image = code_of(module);
  if (image == nullptr) return std::nullopt;
  auto address = module.in_kernel() ? kernel_address(*image, location, is_caller, recorded)
                                    : image->address_of(*location.mapping, offset);
  if (const auto anchor = files_[module.key].anchor; anchor && recorded == nullptr)
    address = *anchor + offset;
  if (!address && !image->has_code() && code_of(module) != nullptr)
    address = code_of(module)->address_of(*location.mapping, offset);
  if (!address) return std::nullopt;

  std::optional<Symbol> symbol = recorded != nullptr ? *recorded : image->function_at(*address);
  if (!symbol) return std::nullopt;
  const bool is_after_call =
      module.in_kernel() && recorded == nullptr && is_caller && *address > symbol->start;
  if (recorded == nullptr) symbol->start += offset - *address;
  if (auto& lines = files_[module.key].lines) symbol->source = lines->at(*address - (is_after_call ? 1 : 0));
  symbol->place = symbol->source.empty() ? 0 : offset - symbol->start;
  return symbol;
}

void ModuleFiles::set_vdso_image(const Module& module, std::string_view image) {
  auto& code = files_[module.key].code;
  if (code || std::exchange(has_vdso_image_, true)) return;
  UniqueFd file(memfd_create("vdso", MFD_CLOEXEC));
  if (!file) return;
  write_all(file.get(), as_byte_span(image), "a copy of the vDSO");
  try {
    code = counted(ElfImage::open(std::move(file)));
  } catch (const Error&) {
    // No real vDSO exceeds the size limits. Stack traces will end at this one.
  }
}

std::optional<FrameRules> ModuleFiles::frame_rules(const Location& location, size_t registers) {
  const Module& module = *location.mapping->module;
  const auto rules_in = [&](ElfImage* image, auto tables_of) -> std::optional<FrameRules> {
    if (image == nullptr) return std::nullopt;
    const auto address = image->address_of(*location.mapping, location.symbol_offset());
    return address ? FrameRules::read(tables_of(*image), *address, registers) : std::nullopt;
  };
  const auto debug_frames = [](ElfImage& image) { return dwarf_getcfi(image.dwarf()); };
  auto rules = rules_in(code_of(module), [](ElfImage& image) { return image.exception_frames(); });
  return rules ? rules : rules_in(names_of(module), debug_frames);
}

}  // namespace kreel::analyzer
