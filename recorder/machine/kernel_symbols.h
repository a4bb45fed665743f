#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>

#include "recorder/machine/symbol_list.h"

namespace kreel {

// Says what the running kernel's addresses mean. Knows nothing of user modules: whatever does wraps this.
class KernelSymbols final : public SymbolSource {
 public:
  struct Paths {
    std::string kallsyms = "/proc/kallsyms";
    std::string modules = "/proc/modules";
    std::string notes = "/sys/kernel/notes";
  };

  explicit KernelSymbols(Paths paths) : paths_(std::move(paths)) {}

  // Reading kallsyms takes a tenth of a second, so it is left until asked for. Does nothing a second time.
  void load();
  void load_strings(const std::string& printk_formats_path);
  // Whether the kernel showed no addresses to load.
  bool is_hidden() const { return is_loaded_ && core_.mapping.module == nullptr; }
  size_t memory() const;

  // The next question about an address outside the kernel proper first looks whether modules have changed.
  void doubt_modules() { modules_are_doubted_ = true; }
  // Code that the kernel generates, as its KSYMBOL records announce it.
  void add_program(uint64_t address, uint64_t size, std::string_view name);

  std::optional<uint64_t> address_of(std::string_view name) const;
  // For "schedule+0x5e/0xd0 [module]", as /proc prints a frame.
  std::optional<uint64_t> address_of_frame(std::string_view frame) const;

  const Mapping* kernel_mapping(uint64_t address) override;
  const Symbol* symbol(const Module& module, uint64_t offset) override;
  std::optional<std::string_view> kernel_string(uint64_t address) override;

 private:
  struct Region {
    Mapping mapping;
    SymbolList symbols;
  };
  using ModuleExtents = std::map<std::string, std::pair<uint64_t, uint64_t>, std::less<>>;

  ModuleExtents read_modules() const;
  void read_kallsyms(bool with_core);
  void add_region(ModuleKind kind, const std::string& name, std::string build_id, SymbolList symbols);
  std::vector<Symbol> named(std::string_view name, std::string_view module) const;

  Paths paths_;
  bool is_loaded_ = false;
  bool modules_are_doubted_ = false;
  Region core_;
  std::map<uint64_t, Region> regions_;  // modules and programs, by start; disjoint
  absl::flat_hash_map<ModuleKey, uint64_t> region_starts_;
  ModuleExtents modules_;
  size_t programs_ = 0;
  absl::flat_hash_map<uint64_t, std::string> strings_;
  Symbol found_;
};

}  // namespace kreel
