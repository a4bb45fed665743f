#include "recorder/sources/user_symbols/symbol_cache.h"

namespace kreel::recorder {
namespace {

size_t node_memory(const Symbol& symbol) { return 72 + memory_of(symbol); }

}  // namespace

void SymbolCache::add(ModuleKey module, Symbol symbol) {
  if (bytes_ >= max_bytes_) {
    symbols_.clear();
    bytes_ = 0;
  }
  const Symbol* before = find(module, symbol.start);
  auto overlap = symbols_.lower_bound({module, before != nullptr ? before->start : symbol.start});
  while (overlap != symbols_.end() && overlap->first < std::pair(module, symbol.start + symbol.size)) {
    bytes_ -= node_memory(overlap->second);
    overlap = symbols_.erase(overlap);
  }
  bytes_ += node_memory(symbol);
  const std::pair key(module, symbol.start);
  symbols_.emplace(key, std::move(symbol));
}

const Symbol* SymbolCache::find(ModuleKey module, uint64_t offset) const {
  const auto after = symbols_.upper_bound({module, offset});
  if (after == symbols_.begin()) return nullptr;
  const auto& [key, symbol] = *std::prev(after);
  return key.first == module && symbol.contains(offset) ? &symbol : nullptr;
}

}  // namespace kreel::recorder
