#include "recorder/machine/kernel_symbols.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/strings.h"
#include "format/system/elf/checked_elf.h"
#include "recorder/machine/kallsyms_cache.h"
#include "recorder/machine/kernel_files.h"

namespace kreel::recorder {
namespace {

// kallsyms gives no sizes, so the last function of a module is assumed to be at most this many bytes long.
constexpr uint64_t kLongestLastFunction = 16 << 10;
// Room to reserve: more symbols than a distribution's kernel has.
constexpr size_t kCoreSymbols = 256 << 10;

std::string read_build_id(const std::string& path) {
  return find_build_id(as_byte_span(try_read_file(path).value_or("")));
}

}  // namespace

void KernelSymbols::load() {
  if (std::exchange(is_loaded_, true)) return;
  modules_.look();
  modules_.take_changes();
  core_.symbols.reserve(kCoreSymbols);
  read_kallsyms(true, false);
  if (core_.mapping.module == nullptr) return;
  for (const Symbol& code : programs_.take_new()) add_program(code);
}

void KernelSymbols::read_kallsyms(bool with_core, bool are_ambiguous) {
  const ModuleWatch::Modules& modules = modules_.modules();
  struct Found {
    SymbolList symbols;
    uint64_t last_function = 0;
  };
  std::map<std::string, Found, std::less<>> found;
  std::vector<uint64_t> other_starts;
  uint64_t text_start = 0, text_end = 0;
  // A module that is still loading or unloading will have other symbols later.
  KallsymsCache source{paths_.kallsyms, with_core && modules_.is_settled() ? paths_.copy : ""};
  for (const auto& [name, module] : modules)
    source.modules += fmt::format("{} {:x} {} ", name, module.start, module.generation);
  source.for_each_line([&](std::string_view line) {
    if (!with_core && !line.ends_with(']')) return false;
    const auto [address, is_code, name, owner] = parse_kallsyms_line(line);
    if (address == 0) return false;
    if (owner.empty()) {
      if (name == "_stext") text_start = address;
      if (name == "_etext") text_end = address;
      if (is_code) core_.symbols.add(address, name);
      return is_code || name == "_stext" || name == "_etext";
    }
    const auto module = modules.find(owner);
    if (module == modules.end() || address < module->second.start || address >= module->second.end) {
      other_starts.push_back(address);
      return true;
    }
    const Region* known = regions_.starting_at(module->second.start);
    if (known != nullptr && known->mapping.module->name == owner) return true;
    Found& entry = found[module->first];
    entry.symbols.add(address, is_code ? name : "");
    if (is_code) entry.last_function = std::max(entry.last_function, address);
    return true;
  });
  if (text_start != 0 && text_start < text_end) {
    core_.symbols.seal(text_end);
    const std::string id = read_build_id(paths_.notes);
    const Module kernel{make_module_key("kernel " + id), ModuleKind::kernel, "kernel", id};
    core_.mapping = {text_start, text_end, 0, std::make_shared<const Module>(kernel)};
  }
  // Since Linux 6.4 a module's size includes data that lies elsewhere, so it can reach over its neighbours.
  for (const auto& [name, module] : modules) other_starts.push_back(module.start);
  std::ranges::sort(other_starts);
  for (auto& [name, entry] : found) {
    const auto next = std::ranges::upper_bound(other_starts, entry.last_function);
    entry.symbols.seal(std::min({modules.at(name).end, entry.last_function + kLongestLastFunction,
                                 next != other_starts.end() ? *next : UINT64_MAX}));
    add_module(name, std::move(entry.symbols), are_ambiguous);
  }
}

void KernelSymbols::add_module(const std::string& name, SymbolList symbols, bool is_ambiguous) {
  const auto [first, end] = symbols.extent();
  if (first == end) return;
  const ModuleWatch::Loaded& loaded = modules_.modules().at(name);
  const Module module{make_module_key(fmt::format("{} {:x} {}", name, loaded.start, loaded.generation)),
                      ModuleKind::kernel_module, name,
                      read_build_id(fmt::format("/sys/module/{}/notes/.note.gnu.build-id", name))};
  regions_.add(
      {{loaded.start, end, 0, std::make_shared<const Module>(module)}, std::move(symbols), is_ambiguous});
}

void KernelSymbols::add_program(const Symbol& code) {
  // A program comes both from a KSYMBOL record and from BpfPrograms, and one name may be the other's prefix.
  constexpr size_t kTagEnd = std::string_view("bpf_prog_0123456789abcdef").size();
  if (const Region* known = regions_.starting_at(code.start)) {
    const auto same = known->symbols.containing(code.start);
    if (same && same->size == code.size && code.name.size() >= kTagEnd &&
        (same->name.starts_with(code.name) || code.name.starts_with(same->name))) {
      return;
    }
  }
  SymbolList symbols;
  symbols.add(code.start, code.name);
  symbols.seal(code.start + code.size);
  const Module module{make_module_key(fmt::format("{} {:x} {}", code.name, code.start, code.size)),
                      ModuleKind::bpf, "bpf"};
  regions_.add(
      {{code.start, code.start + code.size, 0, std::make_shared<const Module>(module)}, std::move(symbols)});
}

void KernelSymbols::note_program(Time time, Symbol code) {
  if (core_.mapping.module != nullptr) program_changes_.emplace(time, std::move(code));
}

bool KernelSymbols::begin_round(Time samples_end) {
  if (core_.mapping.module == nullptr) return false;
  regions_.next_round();
  may_look_for_starting_ = true;
  const ModuleWatch::Changes changes = modules_.take_changes();
  for (const uint64_t start : changes.gone) regions_.retire(start, changes.may_hide_others);
  if (changes.has_new) read_kallsyms(false, changes.may_hide_others);

  const auto later = program_changes_.upper_bound(samples_end);
  for (auto change = program_changes_.begin(); change != later; change = program_changes_.erase(change)) {
    const Symbol& code = change->second;
    code.name.empty() ? regions_.retire(code.start, false) : add_program(code);
  }
  for (const Symbol& code : programs_.take_new()) add_program(code);
  return regions_.take_staleness();
}

void KernelSymbols::load_strings(const std::string& printk_formats_path) {
  for_each_line(printk_formats_path, [&](std::string_view line) {
    auto [address, text] = parse_printk_formats_line(line);
    if (address != 0) strings_[address] = std::move(text);
  });
}

size_t KernelSymbols::memory() const {
  size_t bytes = core_.symbols.memory() + strings_.capacity() * 2 * sizeof(std::string);
  for (const auto& [start, region] : regions_.all()) bytes += region.symbols.memory() + 2 * sizeof region;
  return bytes;
}

std::vector<Symbol> KernelSymbols::named(std::string_view name, std::string_view module) const {
  if (module.empty()) return core_.symbols.named(name);
  for (const auto& [start, region] : regions_.all()) {
    if (region.mapping.module->name == module && !region.is_leaving) return region.symbols.named(name);
  }
  return {};
}

std::optional<uint64_t> KernelSymbols::address_of(std::string_view name) const {
  std::vector<Symbol> found = core_.symbols.named(name);
  for (auto region = regions_.all().begin(); found.empty() && region != regions_.all().end(); ++region) {
    found = region->second.symbols.named(name);
  }
  return found.empty() ? std::nullopt : std::optional(found.front().start);
}

std::optional<uint64_t> KernelSymbols::address_of_frame(std::string_view frame) const {
  const std::string_view place = take_word(frame);
  const size_t plus = place.rfind('+'), slash = place.rfind('/');
  if (plus == std::string_view::npos || slash == std::string_view::npos || slash < plus) return std::nullopt;
  const uint64_t offset = parse_hex(place.substr(plus + 1, slash - plus - 1));
  const uint64_t size = parse_hex(place.substr(slash + 1));
  const std::vector<Symbol> found = named(place.substr(0, plus), unbracketed(take_word(frame)));
  if (found.empty()) return std::nullopt;
  const Symbol& best = *std::ranges::min_element(found, {}, [&](const Symbol& symbol) {
    return std::max(symbol.size, size) - std::min(symbol.size, size);
  });
  return best.start + std::min(offset, best.size - 1);
}

const Mapping* KernelSymbols::kernel_mapping(uint64_t address) {
  if (core_.mapping.contains(address)) return &core_.mapping;
  if (core_.mapping.module == nullptr) return nullptr;
  if (const Mapping* mapping = regions_.mapping_at(address)) return mapping;
  if (!std::exchange(may_look_for_starting_, false) || !modules_.look_for_starting()) return nullptr;
  read_kallsyms(false, false);
  return regions_.mapping_at(address);
}

const Symbol* KernelSymbols::symbol(const Module& module, uint64_t offset) {
  const Region* region = module.kind == ModuleKind::kernel ? &core_ : regions_.of(module);
  auto symbol = region != nullptr ? region->symbols.containing(region->mapping.start + offset) : std::nullopt;
  if (!symbol || symbol->start < region->mapping.start) return nullptr;
  found_ = std::move(*symbol);
  found_.start -= region->mapping.start;
  return &found_;
}

std::optional<std::string_view> KernelSymbols::kernel_string(uint64_t address) {
  const auto found = strings_.find(address);
  return found == strings_.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

}  // namespace kreel::recorder
