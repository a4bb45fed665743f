#pragma once

#include <functional>
#include <string>
#include <vector>

#include "recorder/machine/kernel_symbols.h"
#include "recorder/machine/tracefs.h"

namespace kreel::recorder {

struct Check {
  std::string name;
  // Returns a detail, which may be empty, or throws an Error that names the cause and the fix.
  std::function<std::string()> run;
};

// Checks of the kernel features and permissions that recording needs. The arguments must outlive them.
std::vector<Check> facility_checks(Tracefs& tracefs, KernelSymbols& symbols);
// One check for each preset: whether its events can be opened.
std::vector<Check> preset_checks(Tracefs& tracefs, KernelSymbols& symbols);

}  // namespace kreel::recorder
