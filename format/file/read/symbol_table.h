// The symbols that a trace has named so far, by module.
#pragma once

#include <map>

#include "format/model/module.h"

namespace kreel {

// What it returns stays valid as long as the table.
class SymbolTable {
 public:
  void add(ModuleKey module, Symbol symbol);
  // The symbol that contains the offset, or null. Its `source`, if it has one, is that of this offset.
  const Symbol* find(ModuleKey module, uint64_t offset) const;
  // For copying a trace: the same, but where names were withdrawn, the nameless symbol that says so.
  const Symbol* statement(ModuleKey module, uint64_t offset) const;
  // What `find` said holds until this changes.
  uint64_t version() const { return version_; }

 private:
  using Symbols = std::map<std::pair<ModuleKey, uint64_t>, Symbol>;

  static const Symbol* containing(const Symbols& symbols, ModuleKey module, uint64_t offset);
  void withdraw(ModuleKey module, const Symbol& range);

  Symbols functions_;  // by start
  Symbols withdrawn_;  // by start
  Symbols places_;     // those with a source, by its offset
  size_t bytes_ = 0;
  uint64_t version_ = 0;
};

}  // namespace kreel
