#pragma once

#include <vector>

#include "format/model/stack.h"

namespace kreel::analyzer {

// Caches one number for each stack that events point to, so that its owner processes a stack only once. It is
// an array indexed by the stack's number, and needs no hashing. A stack of a later segment replaces the one
// with the same number, so the largest segment bounds the memory.
class StackCache {
 public:
  // 0 if nothing is remembered.
  uint32_t find(const Stack& stack) const {
    if (stack.number >= entries_.size()) return 0;
    const Entry& entry = entries_[stack.number];
    return entry.list == stack.list ? entry.value : 0;
  }

  // Does nothing for a stack that is in no list.
  void put(const Stack& stack, uint32_t value) {
    if (stack.list == StackListId::none) return;
    if (stack.number >= entries_.size()) entries_.resize(size_t{stack.number} + 1);
    entries_[stack.number] = {stack.list, value};
  }

  void clear() { entries_.clear(); }

 private:
  struct Entry {
    StackListId list = StackListId::none;
    uint32_t value = 0;
  };

  std::vector<Entry> entries_;
};

}  // namespace kreel::analyzer
