#pragma once

#include "format/base/time.h"
#include "recorder/machine/bpf_programs.h"
#include "recorder/machine/kernel_regions.h"
#include "recorder/machine/module_watch.h"

namespace kreel::recorder {

// Resolves the running kernel's addresses. UserSymbols wraps this to resolve user addresses too.
class KernelSymbols final : public SymbolSource {
 public:
  struct Paths {
    std::string kallsyms = "/proc/kallsyms";
    std::string modules = "/proc/modules";
    std::string notes = "/sys/kernel/notes";
    std::string copy;  // see KallsymsCache
  };

  explicit KernelSymbols(Paths paths) : paths_(std::move(paths)), modules_(paths_.modules) {}

  // Reads kallsyms, which is slow and so is done only on demand. Later calls do nothing.
  void load();
  void load_strings(const std::string& printk_formats_path);
  // Whether load() found the addresses hidden, as by kernel.kptr_restrict.
  bool is_hidden() const { return is_loaded_ && core_.mapping.module == nullptr; }
  size_t memory() const;

  // Call the next three in this order in each round, after Ring::snapshot. This one returns whether modules
  // have changed. If so, snapshot again, so that samples of later rounds are from the modules now known.
  bool look_at_modules() { return core_.mapping.module != nullptr && modules_.look(); }
  // Reports generated code from a KSYMBOL record. An empty name means that the code was unloaded.
  void note_program(Time time, Symbol code);
  // Applies the changes up to `samples_end`. True if an earlier lookup may now be wrong: the writer caches
  // lookups, so it must then start a new segment.
  bool begin_round(Time samples_end);

  std::optional<uint64_t> address_of(std::string_view name) const;
  // For "schedule+0x5e/0xd0 [module]", as /proc prints a frame.
  std::optional<uint64_t> address_of_frame(std::string_view frame) const;

  const Mapping* kernel_mapping(uint64_t address) override;
  const Symbol* symbol(const Module& module, uint64_t offset) override;
  std::optional<std::string_view> kernel_string(uint64_t address) override;

 private:
  using Region = KernelRegions::Region;

  void read_kallsyms(bool with_core, bool are_ambiguous);
  void add_module(const std::string& name, SymbolList symbols, bool is_ambiguous);
  void add_program(const Symbol& code);
  std::vector<Symbol> named(std::string_view name, std::string_view module) const;

  Paths paths_;
  bool is_loaded_ = false;
  Region core_;
  KernelRegions regions_;
  ModuleWatch modules_;
  bool may_look_for_starting_ = false;  // once a round
  BpfPrograms programs_;
  std::multimap<Time, Symbol> program_changes_;
  absl::flat_hash_map<uint64_t, std::string> strings_;
  Symbol found_;
};

}  // namespace kreel::recorder
