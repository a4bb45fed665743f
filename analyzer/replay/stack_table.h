// Stacks that an analysis keeps. An event's stack is freed with its segment, but one kept here lasts. It has
// the same id wherever it recurs, even in another segment or in a process that maps the code elsewhere.
#pragma once

#include <memory>
#include <vector>

#include "analyzer/replay/stack_cache.h"

namespace kreel::analyzer {

enum class StackId : uint32_t { none = 0 };

class StackTable {
 public:
  StackTable();
  ~StackTable();

  // `stack` may be null. For a stack that was kept before, this is one array lookup.
  StackId keep(const Stack* stack) {
    if (stack == nullptr) return StackId::none;
    const uint32_t known = ids_.find(*stack);
    return known != 0 ? StackId{known} : add(*stack);
  }

  // The stack without its user frames.
  StackId kernel_part(StackId id);

  // Null for `none`. Valid until the next call. Each frame has the address at which it was first seen.
  const Stack* get(StackId id);
  // The innermost frame of a stack, which lasts as long as the table, and the stack without that frame.
  const Location& location(StackId id) const;
  StackId caller(StackId id) const;
  // Ids run from 1 to this.
  size_t size() const;

 private:
  StackId add(const Stack& stack);

  StackCache ids_;
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

}  // namespace kreel::analyzer
