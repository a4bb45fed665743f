#pragma once

#include "analyzer/files/cut/cut.h"

namespace kreel::analyzer {

// Narrows the cut's range around a time until the copy is just under `bytes` in size, which is measured by
// making trial copies. Throws Error if even the shortest range is too large.
void fit_cut(const TraceReader& trace, Cut& cut, uint64_t bytes, Time around);

}  // namespace kreel::analyzer
