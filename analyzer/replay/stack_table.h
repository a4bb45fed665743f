// Stacks that an analysis keeps. An event's stack goes with its segment; one kept here lasts, and has the
// same id wherever it recurs: in another segment, or in another process that maps the same code elsewhere.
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

  // `stack` may be null. After the first time for a stack, this is one look at an array.
  StackId keep(const Stack* stack) {
    if (stack == nullptr) return StackId::none;
    const uint32_t known = ids_.find(*stack);
    return known != 0 ? StackId{known} : add(*stack);
  }

  // The stack without its user frames.
  StackId kernel_part(StackId id);

  // Null for `none`. Valid until the next call. Its addresses are those first seen.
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
