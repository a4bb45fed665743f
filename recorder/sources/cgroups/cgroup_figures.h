#pragma once

#include "recorder/sources/cgroups/hierarchies.h"
#include "recorder/sources/system_counters/counter_source.h"

namespace kreel::recorder {

// Reads the counters of one cgroup, under the same names for both versions. docs/guides/containers.md lists
// them.
CounterValues read_cgroup_figures(const CgroupMounts& mounts, const std::string& path);

}  // namespace kreel::recorder
