#pragma once

#include "analyzer/files/cut/cut.h"

namespace kreel::analyzer {

// Narrows the cut's range around a time until its copy takes at most `bytes`, and hardly less. The size is
// found by making trial copies. Throws an Error if not even a moment fits.
void fit_cut(const TraceReader& trace, Cut& cut, uint64_t bytes, Time around);

}  // namespace kreel::analyzer
