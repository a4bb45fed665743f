#pragma once

#include "format/model/trace_info.h"

namespace kreel::analyzer {

// Whether the recorded machine is known not to be virtual, so that no host can have paused its CPUs.
inline bool is_bare_metal(const TraceInfo& info) { return info.settings.get("virtual_machine") == "0"; }

}  // namespace kreel::analyzer
