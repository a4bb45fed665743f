// Lists the BPF programs that are loaded. perf's records tell only of those that recorded tasks load, and
// kallsyms gives no sizes.
#pragma once

#include <vector>

#include "format/model/module.h"

namespace kreel::recorder {

class BpfPrograms {
 public:
  // The functions, at their addresses, of the programs that are new since the last call. With none, that
  // costs one system call. Without CAP_SYS_ADMIN there never are any.
  std::vector<Symbol> take_new();

 private:
  uint32_t last_id_ = 0;
};

}  // namespace kreel::recorder
