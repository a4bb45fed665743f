#include "analyzer/files/import/kernel_code.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/replay/symbols/kernel_anchor.h"
#include "analyzer/replay/symbols/missing_files.h"
#include "format/base/error.h"
#include "format/base/limits.h"
#include "format/base/strings.h"
#include "format/system/kernel/kernel_text.h"

namespace kreel::analyzer::perf_data {
namespace {

// In a mapping's path, this is followed by the name of the symbol whose address is the mapping's offset.
constexpr std::string_view kCoreName = "[kernel.kallsyms]";
// kallsyms gives no sizes, so a module's last function is assumed to be at most this many bytes long.
constexpr uint64_t kLongestLastFunction = 16 << 10;
constexpr uint64_t kPageBytes = 4096;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// "snd_hda" from "/lib/modules/6.1/snd-hda.ko.xz" or "[snd_hda]".
std::string module_name(std::string_view path) {
  std::string name(path.starts_with('[') ? unbracketed(path) : base_name(path));
  name.resize(std::min(name.size(), name.find(".ko")));
  std::ranges::replace(name, '-', '_');
  return name;
}

// Returns nothing unless the code starts where the mapping does: the symbols are then from another load.
SymbolList module_symbols(const Mapping& mapping, const std::vector<KallsymsLine>& lines) {
  SymbolList symbols;
  uint64_t first = UINT64_MAX, last = 0;
  for (const KallsymsLine& line : lines) {
    if (!mapping.contains(line.address)) continue;
    const uint64_t offset = line.address - mapping.start;
    symbols.add(offset, line.is_code ? line.name : "");
    if (line.is_code) first = std::min(first, offset);
    if (line.is_code) last = std::max(last, offset);
  }
  const auto lies_before = [&](const KallsymsLine& line) {
    return line.is_code && line.address < mapping.start;
  };
  if (first >= kPageBytes || std::ranges::any_of(lines, lies_before)) return {};
  symbols.seal(std::min(mapping.end - mapping.start, last + kLongestLastFunction));
  return symbols;
}

}  // namespace

KernelCode::KernelCode(const Survey& survey) : strings_(survey.header.tracing.strings) {
  for (const MappedFile& file : survey.kernel_mappings) add_mapping(file, survey.header);
  for (const Symbol& code : survey.kernel_programs) {
    const ModuleKey key = make_module_key(fmt::format("{} {:x} {}", code.name, code.start, code.size));
    Region* region = add_region(code.start, code.start + code.size, {key, ModuleKind::bpf, "bpf"});
    if (region == nullptr) continue;
    region->symbols.add(0, code.name);
    region->symbols.seal(code.size);
  }
}

void KernelCode::add_mapping(const MappedFile& file, const PerfHeader& header) {
  const bool is_core = file.path.starts_with(kCoreName);
  const std::string id =
      file.build_id.empty() ? header.build_id_of(is_core ? kCoreName : file.path) : file.build_id;
  if (is_core && file.offset != 0 && file.offset < file.end) {
    anchor_ = file.path.substr(kCoreName.size());
    const Module kernel{anchored_kernel_key(anchor_, id), ModuleKind::kernel, "kernel", id};
    core_.mapping = {file.offset, file.end, 0, std::make_shared<const Module>(kernel)};
  } else if (!is_core && file.start != 0) {
    const std::string name = module_name(file.path);
    add_region(
        file.start, file.end,
        {make_module_key(fmt::format("{} {:x}", name, file.start)), ModuleKind::kernel_module, name, id});
  }
}

// Returns null if the range is empty, or if the module or its start address is already known.
KernelCode::Region* KernelCode::add_region(uint64_t start, uint64_t end, Module module) {
  if (start >= end || by_key_.contains(module.key)) return nullptr;
  const auto [entry, is_new] = regions_.try_emplace(start);
  Region& region = entry->second;
  region.is_ambiguous = !is_new;
  if (!is_new) return nullptr;
  by_key_[module.key] = &region;
  region.mapping = {start, end, 0, std::make_shared<const Module>(std::move(module))};
  // A module's reported size may overlap its neighbours. BPF programs overlap only if one replaced another.
  const auto contest = [](Region& one, Region& next) {
    const auto is_program = [](const Region& it) { return it.mapping.module->kind == ModuleKind::bpf; };
    if (is_program(one) && is_program(next) && one.mapping.end > next.mapping.start)
      one.is_ambiguous = next.is_ambiguous = true;
  };
  if (entry != regions_.begin()) contest(std::prev(entry)->second, region);
  for (auto next = std::next(entry); next != regions_.end() && next->first < end; ++next)
    contest(region, next->second);
  return &region;
}

void KernelCode::read_kallsyms(std::string_view text) {
  std::map<std::string_view, std::vector<KallsymsLine>> by_owner;
  uint64_t anchor = 0, text_end = 0;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  for (const std::string_view text_line : split(text, '\n')) {
    const KallsymsLine line = parse_kallsyms_line(text_line);
    if (line.address == 0 || line.name.size() > limits::kSymbolNameBytes) continue;
    by_owner[line.owner].push_back(line);
    if (line.owner.empty() && line.name == anchor_) anchor = line.address;
    if (line.owner.empty() && line.name == "_etext") text_end = line.address;
  }
  if (by_owner.empty()) {
    throw Error(
        "the file given with --kallsyms lists no addresses; copy /proc/kallsyms of the recorded "
        "machine as root, since other users see only zeros");
  }
  if (!has_load_address()) return;
  if (anchor == 0 || text_end <= anchor) {
    throw Error(
        "the file given with --kallsyms lacks the symbols where the kernel's code starts and ends; "
        "give all of /proc/kallsyms of the recorded machine");
  }
  for (const KallsymsLine& line : by_owner[""]) {
    if (line.is_code && line.address >= anchor) core_.symbols.add(line.address - anchor, line.name);
  }
  core_.symbols.seal(text_end - anchor);
  // KASLR moves the kernel as a whole, but modules separately. So module symbols must be from the same boot.
  if (anchor != core_.mapping.start) return;
  for (auto& [start, region] : regions_) {
    const Module& module = *region.mapping.module;
    if (module.kind == ModuleKind::kernel_module && !module.name.empty())
      region.symbols = module_symbols(region.mapping, by_owner[module.name]);
  }
}

// On some machines perf extends the kernel's mapping over the modules, so the modules are searched first.
const Mapping* KernelCode::kernel_mapping(uint64_t address) {
  if (const auto after = regions_.upper_bound(address); after != regions_.begin()) {
    const Region& region = std::prev(after)->second;
    const bool reaches_over_core =
        region.mapping.start < core_.mapping.start && core_.mapping.start <= address;
    if (region.mapping.contains(address) && !reaches_over_core)
      return region.is_ambiguous ? nullptr : &region.mapping;
  }
  return core_.mapping.contains(address) ? &core_.mapping : nullptr;
}

const Symbol* KernelCode::symbol(const Module& module, uint64_t offset) {
  const auto found = by_key_.find(module.key);
  if (module.kind != ModuleKind::kernel && found == by_key_.end()) return nullptr;
  auto symbol = (module.kind == ModuleKind::kernel ? core_ : *found->second).symbols.containing(offset);
  if (!symbol) return nullptr;
  found_ = std::move(*symbol);
  return &found_;
}

std::optional<std::string_view> KernelCode::kernel_string(uint64_t address) {
  const auto found = strings_.find(address);
  if (found == strings_.end()) return std::nullopt;
  return found->second;
}

}  // namespace kreel::analyzer::perf_data
