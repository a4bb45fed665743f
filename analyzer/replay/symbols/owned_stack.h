// A stack that owns its frames and their mappings, so that it can be built up or kept beyond its segment.
#pragma once

#include <span>
#include <vector>

#include "format/model/stack.h"

namespace kreel::analyzer {

class OwnedStack {
 public:
  OwnedStack() = default;
  OwnedStack(OwnedStack&&) = default;
  OwnedStack& operator=(OwnedStack&&) = default;

  // Both reuse the allocated memory. Do not pass this stack's own frames.
  void assign(std::span<const Location> innermost_first);
  void assign(const Stack* stack);

  // Null if there are no frames.
  const Stack* get() const { return links_.empty() ? nullptr : links_.data(); }

 private:
  void link();

  std::vector<Location> locations_;
  std::vector<Mapping> mappings_;
  std::vector<Stack> links_;
};

}  // namespace kreel::analyzer
