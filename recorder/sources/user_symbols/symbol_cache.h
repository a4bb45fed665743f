// Recently resolved user symbols, so that a new segment can repeat them without another lookup.
#pragma once

#include <map>

#include "format/model/module.h"

namespace kreel::recorder {

// The cache is cleared when it is full. Symbols that are still in use are then looked up again.
class SymbolCache {
 public:
  explicit SymbolCache(size_t max_bytes) : max_bytes_(max_bytes) {}

  // Replaces the symbols that it overlaps.
  void add(ModuleKey module, Symbol symbol);
  const Symbol* find(ModuleKey module, uint64_t offset) const;

 private:
  std::map<std::pair<ModuleKey, uint64_t>, Symbol> symbols_;  // by start; disjoint
  size_t max_bytes_;
  size_t bytes_ = 0;
};

}  // namespace kreel::recorder
