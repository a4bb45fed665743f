#include "analyzer/symbols/symbolizer.h"

#include <fmt/core.h>

#include "format/base/strings.h"
#include "format/read/symbol_table.h"

namespace kreel {

void SymbolOptions::declare(Options& /*options*/) {}

Symbolizer::Symbolizer(const SymbolOptions& /*options*/) {}

void Symbolizer::name(const Location& location, const SymbolTable& symbols, CallStack& out) {
  NamedFrame& frame = out.emplace_back();
  frame.address = location.address;
  frame.in_kernel = location.kind == LocationKind::kernel;
  if (location.mapping == nullptr) {
    frame.name = fmt::format("{:#x}", location.address);
    return;
  }
  const Module& module = *location.mapping->module;
  const uint64_t offset = location.mapping->offset_of(location.address);
  frame.module = module.name.substr(module.name.rfind('/') + 1);
  if (const Symbol* symbol = symbols.find(module.key, location.symbol_offset())) {
    frame.name = symbol->name;
    frame.has_symbol = true;
    frame.offset = offset - symbol->start;
  } else {
    frame.name = fmt::format("{}+{:#x}", frame.module, offset);
    unnamed_modules_.insert(frame.module);
  }
}

std::vector<std::string> Symbolizer::warnings() const {
  if (unnamed_modules_.empty()) return {};
  const std::vector<std::string> names(unnamed_modules_.begin(), unnamed_modules_.end());
  return {"the trace has no symbols for some addresses in " + join(names, ", ")};
}

}  // namespace kreel
