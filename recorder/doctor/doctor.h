#pragma once

namespace kreel::recorder {

// Prints what this machine lets the recorder do and how to fix the rest, found by trying. It is for pasting
// into a bug report, so it has no name of a host, a user or a task, and no kernel address.
void examine_machine();

}  // namespace kreel::recorder
