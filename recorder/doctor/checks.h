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

// What recording rests on. The checks refer to the arguments.
std::vector<Check> facility_checks(Tracefs& tracefs, KernelSymbols& symbols);
// Whether each preset's events open.
std::vector<Check> preset_checks(Tracefs& tracefs, KernelSymbols& symbols);

}  // namespace kreel::recorder
