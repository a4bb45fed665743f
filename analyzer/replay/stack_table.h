// Stacks that an analysis keeps. An event's stack goes with its segment; one kept here lasts, and has the
// same id wherever it recurs: in another segment, or in another process that maps the same code elsewhere.
#pragma once

#include <memory>
#include <vector>

#include "format/model/stack.h"

namespace kreel {

enum class StackId : uint32_t { none = 0 };

// Serves one cursor, as it remembers its ids in that cursor's stacks.
class StackTable {
 public:
  StackTable();
  ~StackTable();

  // `stack` may be null. After the first time for a stack, this is one load.
  StackId keep(const Stack* stack) {
    if (stack == nullptr) return StackId::none;
    return stack->memo != 0 ? StackId{stack->memo} : add(*stack);
  }

  // The stack without its user frames.
  StackId kernel_part(StackId id);

  // Null for `none`. Lasts as long as the table. Its addresses are those first seen.
  const Stack* get(StackId id) const;
  // Ids run from 1 to this.
  size_t size() const;

 private:
  StackId add(const Stack& stack);

  struct Tables;
  std::unique_ptr<Tables> tables_;
};

}  // namespace kreel
