// What the names in a kernel stack say about it.
#pragma once

#include <string>

#include "analyzer/symbols/call_stack.h"

namespace kreel {

// Whether a softirq's handler is running.
bool is_in_softirq(const CallStack& stack);
// Whether the innermost function is one that turns interrupts back on.
bool enables_interrupts(const CallStack& stack);
// Whether it spins for an answer or a lock that only another CPU can give.
bool waits_for_another_cpu(const CallStack& stack);
// Whether the freezer has paused it.
bool is_frozen(const CallStack& stack);
bool waits_for_disk(const CallStack& stack);
// Of a stack taken inside a timer interrupt, the part that was interrupted.
CallStack interrupted_part(CallStack stack);
// The innermost function that is not the machinery of sleeping, waking, locking or delaying. Empty if none
// has a name.
std::string culprit(const CallStack& stack);

}  // namespace kreel
