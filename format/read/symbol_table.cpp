#include "format/read/symbol_table.h"

#include "format/model/limits.h"

namespace kreel {

void SymbolTable::add(ModuleKey module, Symbol symbol) {
  constexpr size_t kNodeBytes = 112;
  const size_t bytes = kNodeBytes + symbol.name.size();
  if (bytes_ + bytes > limits::kSymbolBytes) return;
  if (symbols_.try_emplace({module, symbol.start}, std::move(symbol)).second) bytes_ += bytes;
}

const Symbol* SymbolTable::find(ModuleKey module, uint64_t offset) const {
  const auto after = symbols_.upper_bound({module, offset});
  if (after == symbols_.begin()) return nullptr;
  const auto& [key, symbol] = *std::prev(after);
  return key.first == module && symbol.contains(offset) ? &symbol : nullptr;
}

}  // namespace kreel
