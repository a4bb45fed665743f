// A perf.data has no kernel symbols, only the address of one, the anchor. The imported kernel's offsets count
// from the anchor, and its module key says which symbol that is, so that a matching vmlinux can name them.
#pragma once

#include "format/model/module.h"

namespace kreel::analyzer {

inline ModuleKey anchored_kernel_key(std::string_view anchor, std::string_view build_id) {
  return make_module_key("kernel from " + std::string(anchor) + " " + std::string(build_id));
}

// Empty for a module that has no such key.
inline std::string_view anchor_of(const Module& module) {
  for (const std::string_view anchor : {"_text", "_stext"}) {
    if (module.key == anchored_kernel_key(anchor, module.build_id)) return anchor;
  }
  return "";
}

}  // namespace kreel::analyzer
