// A return probe replaces the function's return address on the program's stack. Code that reads or moves that
// stack then goes wrong, which usually kills the program.
#pragma once

#include <optional>
#include <string>

#include "format/system/kernel/kernel_version.h"

namespace kreel::recorder {

struct ReturnProbe {
  std::string_view function;  // as typed, so perhaps an offset
  bool is_in_go = false;
  std::string_view architecture;
  KernelVersion kernel;

  // Describes how the probe could kill the program. Returns nothing only if the probe is known to be safe.
  std::optional<std::string> danger() const;
};

}  // namespace kreel::recorder
