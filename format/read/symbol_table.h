// The symbols that a trace has named so far, by module.
#pragma once

#include <map>

#include "format/model/module.h"

namespace kreel {

class SymbolTable {
 public:
  void add(ModuleKey module, Symbol symbol);
  // The symbol that contains the offset, or null. Stays valid as long as the table.
  const Symbol* find(ModuleKey module, uint64_t offset) const;

 private:
  std::map<std::pair<ModuleKey, uint64_t>, Symbol> symbols_;
  size_t bytes_ = 0;
};

}  // namespace kreel
