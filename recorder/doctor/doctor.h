#pragma once

namespace kreel::recorder {

// Tries each feature, and prints which ones work on this machine and how to fix the others. The output is
// meant for bug reports, so it has no host, user or task name and no kernel address.
void examine_machine();

}  // namespace kreel::recorder
