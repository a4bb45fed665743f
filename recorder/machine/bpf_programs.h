// Lists the loaded BPF programs. perf reports only those that recorded tasks load, and kallsyms has no sizes.
#pragma once

#include <vector>

#include "format/model/module.h"

namespace kreel::recorder {

class BpfPrograms {
 public:
  // The functions of the programs loaded since the last call. If there are none, this costs one system call.
  // Without CAP_SYS_ADMIN the result is always empty.
  std::vector<Symbol> take_new();

 private:
  uint32_t last_id_ = 0;
};

}  // namespace kreel::recorder
