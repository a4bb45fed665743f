#pragma once

#include <map>
#include <set>

#include "analyzer/replay/symbols/symbolizer.h"

namespace kreel::analyzer {

// Names JIT code from a perf map that the user supplies, such as one that `jcmd` wrote after the recording.
// Such a file is found by its name alone, so only the places that the user gave are searched.
class LaterPerfMaps {
 public:
  explicit LaterPerfMaps(const SymbolOptions& options);

  bool has(const Module& module) { return !map_of(module).empty(); }
  std::optional<Symbol> find(const Module& module, uint64_t address);
  // A warning for each file that was used, or was too large.
  const std::set<std::string>& remarks() const { return remarks_; }

 private:
  using Functions = std::map<uint64_t, Symbol>;  // by start

  const Functions& map_of(const Module& module);
  void read(const std::string& path, Functions& functions);

  std::vector<std::string> places_;
  std::map<std::string, Functions> maps_;  // by the module's name
  std::set<std::string> remarks_;
  uint64_t bytes_read_ = 0;
};

}  // namespace kreel::analyzer
