// Names that are the same on every host and in every run, by which traces are matched with each other.
#pragma once

#include "analyzer/results/call_stack.h"
#include "format/model/cgroup.h"

namespace kreel::analyzer {

// Numbers and ids that stand by themselves become stars: "worker-12" gives "worker-*". "md5sum" stays.
std::string portable_name(std::string_view name);
// For a cgroup in a pod, "NAMESPACE/*/CONTAINER".
std::string portable_name(const Cgroup& cgroup);
// Without what a compiler adds to its copies of a function, such as ".isra.0". Without a symbol, "[MODULE]".
std::string portable_name(const NamedFrame& frame);
std::string_view without_clone_suffix(std::string_view function);

}  // namespace kreel::analyzer
