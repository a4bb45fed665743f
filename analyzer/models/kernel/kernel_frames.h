// Reads from a kernel stack's function names what the kernel was doing.
#pragma once

#include <string>

#include "analyzer/models/kernel/function_roles.h"

namespace kreel::analyzer {

// Whether a softirq's handler is running.
bool is_in_softirq(const CallStack& stack);
// Whether the innermost function is one that turns interrupts back on.
bool enables_interrupts(const CallStack& stack);
// For a stack taken inside a timer interrupt, the frames that were interrupted. Other stacks are unchanged.
CallStack interrupted_part(CallStack stack);
// The innermost kernel function that does more than sleep, wake, lock or delay. Null if there is none.
const NamedFrame* find_culprit(const CallStack& stack);
// Its name, or else that of the innermost function. Empty if that has none.
std::string culprit(const CallStack& stack);

}  // namespace kreel::analyzer
