#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/model/module.h"

namespace kreel {

// A compact list of functions by absolute address. Each takes 16 bytes plus its name.
class SymbolList {
 public:
  // Avoids copying a long list as it grows. Untouched pages take no memory.
  void reserve(size_t symbols);
  // For a symbol that is not a function, pass an empty name. It only marks the end of the previous function.
  void add(uint64_t address, std::string_view name);
  // Call after the last add. No function reaches past `end`.
  void seal(uint64_t end);

  std::optional<Symbol> containing(uint64_t address) const;
  // Static functions can share a name.
  std::vector<Symbol> named(std::string_view name) const;
  // From the first function's start to the last one's end; empty if there are none.
  std::pair<uint64_t, uint64_t> extent() const;
  size_t memory() const { return entries_.size() * sizeof(Entry) + names_.size(); }

 private:
  struct Entry {
    uint64_t address;
    uint32_t name_start;
    uint32_t name_size;
  };
  std::string_view name_of(const Entry& entry) const { return {&names_[entry.name_start], entry.name_size}; }
  Symbol symbol_at(size_t index) const;

  std::vector<Entry> entries_;  // the last is never a function
  std::string names_;
  size_t reserved_ = 0;
};

}  // namespace kreel
