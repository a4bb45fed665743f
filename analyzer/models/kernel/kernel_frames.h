// What the names in a kernel stack say about it.
#pragma once

#include <string>

#include "analyzer/models/kernel/function_roles.h"

namespace kreel::analyzer {

// Whether a softirq's handler is running.
bool is_in_softirq(const CallStack& stack);
// Whether the innermost function is one that turns interrupts back on.
bool enables_interrupts(const CallStack& stack);
// Of a stack taken inside a timer interrupt, the part that was interrupted.
CallStack interrupted_part(CallStack stack);
// The innermost function that is not the machinery of sleeping, waking, locking or delaying. Empty if none
// has a name.
std::string culprit(const CallStack& stack);

}  // namespace kreel::analyzer
