// Call stacks. The writer ties each address to its mapping, so replay keeps no per-process state.
#pragma once

#include <cstdint>

#include "format/model/module.h"

namespace kreel {

enum class LocationKind : uint8_t {
  kernel,
  user,         // where user code was interrupted or entered the kernel
  user_return,  // a return address; the call is the instruction before it
};

struct Location {
  uint64_t address = 0;
  const Mapping* mapping = nullptr;  // null if no mapping contained the address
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

// Identifies a list that numbers its stacks, such as the dictionary of one segment.
enum class StackListId : uint32_t { none = 0 };

// Returns a new id on each call. Safe to call from any thread.
StackListId new_stack_list_id();

// A stack trace, as a linked list from the innermost frame. Stacks with the same callers share those nodes.
struct Stack {
  const Location* location = nullptr;
  const Stack* caller = nullptr;
  uint32_t depth = 1;
  // The list that holds this stack, and its number there, from 1. Unset in a stack built for a single event.
  StackListId list = StackListId::none;
  uint32_t number = 0;
};

}  // namespace kreel
