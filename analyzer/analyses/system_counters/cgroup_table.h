#pragma once

#include <span>

#include "analyzer/models/system_counters/counter_series.h"
#include "analyzer/results/table.h"

namespace kreel::analyzer {

// A row for each cgroup, with the most used CPU time first. All of `series` must belong to cgroups.
Table cgroup_table(std::span<const CounterSeries* const> series, const CgroupPool& names);

}  // namespace kreel::analyzer
