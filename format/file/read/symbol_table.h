// The symbols that a trace has named so far, by module.
#pragma once

#include <map>

#include "format/model/module.h"

namespace kreel {

// Returned pointers stay valid as long as the table.
class SymbolTable {
 public:
  void add(ModuleKey module, Symbol symbol);
  // The symbol that contains the offset, or null. Its `source`, if set, describes exactly this offset.
  const Symbol* find(ModuleKey module, uint64_t offset) const;
  // Like find(), but where names were withdrawn, returns the nameless symbol that withdrew them.
  const Symbol* find_including_withdrawn(ModuleKey module, uint64_t offset) const;
  // Results of find() may be cached until this number changes.
  uint64_t version() const { return version_; }

 private:
  using Symbols = std::map<std::pair<ModuleKey, uint64_t>, Symbol>;

  static const Symbol* containing(const Symbols& symbols, ModuleKey module, uint64_t offset);
  void withdraw(ModuleKey module, const Symbol& range);

  Symbols functions_;  // by start
  Symbols withdrawn_;  // by start
  Symbols places_;     // symbols that have a source, by the offset of that instruction
  size_t bytes_ = 0;
  uint64_t version_ = 0;
};

}  // namespace kreel
