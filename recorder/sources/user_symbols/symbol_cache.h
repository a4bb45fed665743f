// The user symbols that were found lately, so that each new segment can state them at once.
#pragma once

#include <map>

#include "format/model/module.h"

namespace kreel::recorder {

// Starts again when it is full: what is still in use is then looked up anew.
class SymbolCache {
 public:
  explicit SymbolCache(size_t max_bytes) : max_bytes_(max_bytes) {}

  // Replaces those that it overlaps.
  void add(ModuleKey module, Symbol symbol);
  const Symbol* find(ModuleKey module, uint64_t offset) const;

 private:
  std::map<std::pair<ModuleKey, uint64_t>, Symbol> symbols_;  // by start; disjoint
  size_t max_bytes_;
  size_t bytes_ = 0;
};

}  // namespace kreel::recorder
