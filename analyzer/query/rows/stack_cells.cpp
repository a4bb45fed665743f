#include "analyzer/query/rows/stack_cells.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kMostTextBytes = size_t{16} << 20;

// Hashes the same properties by which a StackTable compares stacks.
uint64_t hash_of(const Stack* stack) {
  uint64_t hash = 0;
  for (; stack != nullptr; stack = stack->caller) {
    const Location& place = *stack->location;
    const Mapping* mapping = place.mapping;
    hash = mix(mix(hash, raw(place.kind)), mapping != nullptr ? raw(mapping->module->key) : 0);
    hash = mix(hash, mapping != nullptr ? mapping->offset_of(place.address) : place.address);
  }
  return hash >> 1;
}

}  // namespace

Cell StackCells::id(StackId stack) {
  if (stack == StackId::none) return {};
  if (raw(stack) >= hashes_.size()) hashes_.resize(replay_.stacks().size() + 1);
  uint64_t& hash = hashes_[raw(stack)];
  if (hash == 0) hash = hash_of(replay_.stacks().get(stack));
  return {CellKind::integer, hash};
}

Cell StackCells::folded(StackId stack) {
  if (stack == StackId::none) return {};
  if (text_bytes_ > kMostTextBytes) {
    texts_.clear();
    text_bytes_ = 0;
  }
  const auto [entry, is_new] = texts_.try_emplace(stack);
  if (is_new) {
    entry->second = fold(replay_.name(stack));
    text_bytes_ += sizeof(*entry) + entry->second.size();
  }
  return Cell::text(entry->second);
}

}  // namespace kreel::analyzer
