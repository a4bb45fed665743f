// A return probe works by replacing the function's return address on the program's stack. Whatever reads or
// moves that stack then goes wrong, and mostly the program dies.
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

  // How it could kill the program; nothing only if it is known that it cannot.
  std::optional<std::string> danger() const;
};

}  // namespace kreel::recorder
