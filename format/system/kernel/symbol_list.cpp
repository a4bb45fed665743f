#include "format/system/kernel/symbol_list.h"

#include <algorithm>

namespace kreel {

void SymbolList::reserve(size_t symbols) {
  constexpr size_t kNameBytes = 32;
  reserved_ = symbols;
  entries_.reserve(symbols);
  names_.reserve(symbols * kNameBytes);
}

void SymbolList::add(uint64_t address, std::string_view name) {
  entries_.push_back({address, static_cast<uint32_t>(names_.size()), static_cast<uint32_t>(name.size())});
  names_ += name;
}

void SymbolList::seal(uint64_t end) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.address >= end; });
  // If an address has several names, the kernel prints the first one listed, so the sort must be stable.
  const auto order = [](const Entry& entry) { return std::pair(entry.address, entry.name_size == 0); };
  if (!std::ranges::is_sorted(entries_, {}, order)) std::ranges::stable_sort(entries_, {}, order);
  add(end, "");
  const auto repeats = std::ranges::unique(
      entries_, [](const Entry& a, const Entry& b) { return a.name_size == 0 && b.name_size == 0; });
  entries_.erase(repeats.begin(), repeats.end());
  if (entries_.size() <= reserved_) return;
  entries_.shrink_to_fit();
  names_.shrink_to_fit();
}

Symbol SymbolList::symbol_at(size_t index) const {
  const Entry& entry = entries_[index];
  const uint64_t end = std::ranges::upper_bound(entries_, entry.address, {}, &Entry::address)->address;
  return {entry.address, end - entry.address, std::string(name_of(entry))};
}

std::optional<Symbol> SymbolList::containing(uint64_t address) const {
  const auto after = std::ranges::upper_bound(entries_, address, {}, &Entry::address);
  if (after == entries_.begin()) return std::nullopt;
  const auto first = std::ranges::lower_bound(entries_, std::prev(after)->address, {}, &Entry::address);
  if (first->name_size == 0) return std::nullopt;
  return symbol_at(static_cast<size_t>(first - entries_.begin()));
}

std::vector<Symbol> SymbolList::named(std::string_view name) const {
  std::vector<Symbol> found;
  for (size_t i = 0; i < entries_.size() && !name.empty(); ++i) {
    if (name_of(entries_[i]) == name) found.push_back(symbol_at(i));
  }
  return found;
}

std::pair<uint64_t, uint64_t> SymbolList::extent() const {
  const auto first = std::ranges::find_if(entries_, [](const Entry& entry) { return entry.name_size > 0; });
  if (first == entries_.end()) return {};
  return {first->address, entries_.back().address};
}

}  // namespace kreel
