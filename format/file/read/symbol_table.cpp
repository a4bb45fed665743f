#include "format/file/read/symbol_table.h"

#include <algorithm>

#include "format/base/limits.h"
#include "format/base/saturating.h"

namespace kreel {

void SymbolTable::add(ModuleKey module, Symbol symbol) {
  constexpr size_t kNodeBytes = 64;
  const size_t bytes = kNodeBytes + memory_of(symbol);
  if (bytes_ + 2 * bytes > limits::kSymbolBytes) return;
  ++version_;
  const size_t before = functions_.size() + withdrawn_.size() + places_.size();
  if (symbol.name.empty()) {
    withdraw(module, symbol);
  } else {
    functions_.try_emplace({module, symbol.start}, Symbol{symbol.start, symbol.size, symbol.name});
    if (!symbol.source.empty() && symbol.place < symbol.size)
      places_.try_emplace({module, symbol.start + symbol.place}, std::move(symbol));
  }
  bytes_ += bytes * (functions_.size() + withdrawn_.size() + places_.size() - before);
}

// Invariant: a withdrawn range ends no earlier than any overlapping range that starts before it. So a lookup
// need only check the last range that starts before the offset.
void SymbolTable::withdraw(ModuleKey module, const Symbol& range) {
  const auto end_of = [](const Symbol& symbol) { return saturating_sum(symbol.start, symbol.size); };
  uint64_t start = range.start;
  if (const Symbol* earlier = containing(withdrawn_, module, start)) start = earlier->start;
  const uint64_t end = end_of(range);
  auto entry = withdrawn_.try_emplace({module, start}, Symbol{start}).first;
  constexpr int kMostWidened = 4096;
  for (int i = 0; i < kMostWidened && entry != withdrawn_.end() && entry->first < std::pair(module, end);
       ++i, ++entry) {
    entry->second.size = std::max(end, end_of(entry->second)) - entry->second.start;
  }
}

// Assembly code can nest functions, so the symbol that starts nearest may not contain the offset.
const Symbol* SymbolTable::containing(const Symbols& symbols, ModuleKey module, uint64_t offset) {
  constexpr int kMostNested = 16;
  auto entry = symbols.upper_bound({module, offset});
  for (int i = 0; i < kMostNested && entry != symbols.begin() && (--entry)->first.first == module; ++i) {
    if (entry->second.contains(offset)) return &entry->second;
  }
  return nullptr;
}

const Symbol* SymbolTable::find_including_withdrawn(ModuleKey module, uint64_t offset) const {
  if (const Symbol* range = containing(withdrawn_, module, offset)) return range;
  const auto place = places_.find({module, offset});
  return place != places_.end() ? &place->second : containing(functions_, module, offset);
}

const Symbol* SymbolTable::find(ModuleKey module, uint64_t offset) const {
  const Symbol* symbol = find_including_withdrawn(module, offset);
  return symbol != nullptr && !symbol->name.empty() ? symbol : nullptr;
}

}  // namespace kreel
