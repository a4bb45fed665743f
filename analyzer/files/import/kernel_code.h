// The recorded kernel's code, as far as the perf.data and a copy of that kernel's kallsyms describe it.
#pragma once

#include "analyzer/files/import/survey.h"
#include "format/system/kernel/symbol_list.h"

namespace kreel::analyzer::perf_data {

class KernelCode final : public SymbolSource {
 public:
  explicit KernelCode(const Survey& survey);

  // Whether the file says where the kernel was loaded. Without that, its symbols cannot be resolved.
  bool has_load_address() const { return core_.mapping.module != nullptr; }
  // Reads the text of /proc/kallsyms from any boot of the same kernel. Throws Error if it is unusable.
  void read_kallsyms(std::string_view text);

  const Mapping* kernel_mapping(uint64_t address) override;
  const Symbol* symbol(const Module& module, uint64_t offset) override;
  std::optional<std::string_view> kernel_string(uint64_t address) override;

 private:
  struct Region {
    Mapping mapping;
    SymbolList symbols;         // at offsets from the mapping's start
    bool is_ambiguous = false;  // other code occupied these addresses at another time
  };

  void add_mapping(const MappedFile& file, const PerfHeader& header);
  Region* add_region(uint64_t start, uint64_t end, Module module);

  const std::map<uint64_t, std::string>& strings_;
  Region core_;
  std::string anchor_;                  // the symbol at the start of core_
  std::map<uint64_t, Region> regions_;  // modules and BPF programs, by their starts
  absl::flat_hash_map<ModuleKey, const Region*> by_key_;
  Symbol found_;
};

}  // namespace kreel::analyzer::perf_data
