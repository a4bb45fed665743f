#include "analyzer/replay/symbols/owned_stack.h"

namespace kreel::analyzer {

void OwnedStack::assign(std::span<const Location> innermost_first) {
  locations_.assign(innermost_first.begin(), innermost_first.end());
  link();
}

void OwnedStack::assign(const Stack* stack) {
  locations_.clear();
  for (; stack != nullptr; stack = stack->caller) locations_.push_back(*stack->location);
  link();
}

void OwnedStack::link() {
  const size_t depth = locations_.size();
  mappings_.clear();
  mappings_.reserve(depth);  // so that none moves
  links_.resize(depth);
  const Mapping* copied = nullptr;
  for (size_t i = 0; i < depth; ++i) {
    Location& location = locations_[i];
    if (location.mapping != nullptr) {
      if (location.mapping != copied) mappings_.push_back(*location.mapping);
      copied = location.mapping;
      location.mapping = &mappings_.back();
    }
    links_[i] = {&location, i + 1 < depth ? &links_[i + 1] : nullptr, static_cast<uint32_t>(depth - i)};
  }
}

}  // namespace kreel::analyzer
