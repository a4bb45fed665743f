// The files found for each module of a trace, and what they say about its offsets. Each file is looked for
// once, when it is first needed.
#pragma once

#include <absl/container/node_hash_map.h>

#include "analyzer/replay/symbols/file_finder.h"
#include "analyzer/replay/symbols/frame_rules.h"
#include "analyzer/replay/symbols/source_lines.h"

namespace kreel::analyzer {

class ModuleFiles {
 public:
  explicit ModuleFiles(const SymbolOptions& options) : finder_(options) {}

  const std::set<std::string>& refusals() const { return finder_.refusals(); }

  // Whether any file could add to the names of the module.
  bool has_any(const Module& module);
  // The location's symbol with its source. Nothing if the files add nothing to `recorded`, which may be null.
  std::optional<Symbol> describe(const Location& location, bool is_caller, const Symbol* recorded);

  // Supplies the vDSO's code, which is stored in the trace. Only the first image is used.
  void set_vdso_image(const Module& module, std::string_view image);
  // How to find the caller of the code at a location.
  std::optional<FrameRules> frame_rules(const Location& location, size_t registers);
  bool has_code(const Module& module) { return code_of(module) != nullptr; }

 private:
  struct Files {
    // Each is unset until it has been looked for.
    std::optional<std::unique_ptr<ElfImage>> code;
    std::unique_ptr<ElfImage> shared;                // holds the DWARF that dwz moved out of `names`
    std::optional<std::unique_ptr<ElfImage>> names;  // has DWARF, or at least a full symbol table
    std::optional<SourceLines> lines;
    std::optional<uint64_t> anchor;  // in `names`, the address that an imported kernel's offsets count from
  };

  ElfImage* code_of(const Module& module);
  ElfImage* names_of(const Module& module);
  void open_lines(Files& files);
  bool may_open(const Module& module) const;
  std::unique_ptr<ElfImage> counted(std::unique_ptr<ElfImage> image);

  FileFinder finder_;
  absl::node_hash_map<ModuleKey, Files> files_;
  size_t open_files_ = 0;
  bool has_vdso_image_ = false;
};

}  // namespace kreel::analyzer
