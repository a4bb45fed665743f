// Call stacks. The writer ties each address to its mapping, so replay keeps no per-process state.
#pragma once

#include <cstdint>

#include "format/model/module.h"

namespace kreel {

enum class LocationKind : uint8_t {
  kernel,
  user,         // where user code was interrupted or entered the kernel
  user_return,  // a return address: the call that it stands for is the instruction before
};

struct Location {
  uint64_t address = 0;
  const Mapping* mapping = nullptr;  // null if the address lay in none
  LocationKind kind = LocationKind::kernel;

  // The outermost frame of a stack whose callers were not recorded. No call returns to address 0.
  static constexpr Location truncation() { return {0, nullptr, LocationKind::user_return}; }
  bool is_truncation() const {
    return address == 0 && mapping == nullptr && kind == LocationKind::user_return;
  }

  // The offset in the module at which to look for the function. Needs a mapping.
  uint64_t symbol_offset() const {
    return mapping->offset_of(address) - (kind == LocationKind::user_return ? 1 : 0);
  }
};

// A stack is its innermost frame; stacks share their callers.
struct Stack {
  const Location* location = nullptr;
  const Stack* caller = nullptr;
  uint32_t depth = 1;
  // Free for the one consumer of a cursor, to remember its own id for this stack. Starts as 0.
  mutable uint32_t memo = 0;
};

}  // namespace kreel
