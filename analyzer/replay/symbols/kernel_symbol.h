#pragma once

#include "format/model/module.h"

namespace kreel::analyzer {

// The function that a pointer in an event's field points into. Null if the trace does not name it.
inline const Symbol* kernel_symbol(SymbolSource& symbols, uint64_t address) {
  const Mapping* mapping = symbols.kernel_mapping(address);
  return mapping != nullptr ? symbols.symbol(*mapping->module, mapping->offset_of(address)) : nullptr;
}

}  // namespace kreel::analyzer
