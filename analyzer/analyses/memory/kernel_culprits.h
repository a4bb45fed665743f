// Names the kernel function behind memory that grows.
#pragma once

#include "analyzer/analyses/memory/growth.h"
#include "analyzer/models/heap/leaks.h"

namespace kreel::analyzer {

using AllSeries = std::vector<const CounterSeries*>;

// Looks for the stack whose unfreed objects pile up at the rate of the growth, or else for a function whose
// own counter does. If that stack keeps memory by design and nothing shows otherwise, marks the growth as
// usual.
void find_kernel_culprit(Growth& growth, const LeakSummary* allocations, const AllSeries& counters);

// Null if there is no such counter.
const CounterSeries* find_series(const AllSeries& counters, std::string_view name);

}  // namespace kreel::analyzer
