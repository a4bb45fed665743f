#pragma once

#include "format/base/time.h"
#include "recorder/machine/bpf_programs.h"
#include "recorder/machine/kernel_regions.h"
#include "recorder/machine/module_watch.h"

namespace kreel::recorder {

// Says what the running kernel's addresses mean. Knows nothing of user modules: whatever does wraps this.
class KernelSymbols final : public SymbolSource {
 public:
  struct Paths {
    std::string kallsyms = "/proc/kallsyms";
    std::string modules = "/proc/modules";
    std::string notes = "/sys/kernel/notes";
  };

  explicit KernelSymbols(Paths paths) : paths_(std::move(paths)), modules_(paths_.modules) {}

  // Reading kallsyms takes a tenth of a second, so it is left until asked for. Does nothing a second time.
  void load();
  void load_strings(const std::string& printk_formats_path);
  // Whether the kernel showed no addresses to load.
  bool is_hidden() const { return is_loaded_ && core_.mapping.module == nullptr; }
  size_t memory() const;

  // For each round of draining, in this order. Once the samples' ends are fixed: whether modules have
  // changed. If so, fix the ends again, so that all samples that come later are of the modules now known.
  bool look_at_modules() { return core_.mapping.module != nullptr && modules_.look(); }
  // Code that the kernel generates, as its KSYMBOL records announce it. An empty name says that it has gone.
  void note_program(Time time, Symbol code);
  // Takes in the changes up to `samples_end`. True if an earlier answer may now be untrue: the writer, which
  // remembers answers, must then start a new segment.
  bool begin_round(Time samples_end);

  std::optional<uint64_t> address_of(std::string_view name) const;
  // For "schedule+0x5e/0xd0 [module]", as /proc prints a frame.
  std::optional<uint64_t> address_of_frame(std::string_view frame) const;

  const Mapping* kernel_mapping(uint64_t address) override;
  const Symbol* symbol(const Module& module, uint64_t offset) override;
  std::optional<std::string_view> kernel_string(uint64_t address) override;

 private:
  using Region = KernelRegions::Region;

  void read_kallsyms(bool with_core, bool are_doubted);
  void add_module(const std::string& name, SymbolList symbols, bool is_doubted);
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
