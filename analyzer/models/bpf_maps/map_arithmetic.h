// Sums and differences of maps. Entries are, and stay, in the order of their keys and then of their CPUs.
#pragma once

#include <compare>

#include "format/system/bpf/bpf_map.h"

namespace kreel::analyzer {

std::strong_ordering compare_keys(const BpfEntry& a, const BpfEntry& b);

// Makes one entry of each key of a per-CPU map. Amounts add up; any other field is kept if the CPUs agree on
// it, and is otherwise nothing.
void sum_cpus(BpfMap& map);

// Turns amounts into their change since `earlier`, a reading of the same layout. One that fell becomes a
// signed number. A key that `earlier` lacks counts from 0, or if that was cut short has no known change.
void subtract(BpfMap& map, const BpfMap& earlier);

}  // namespace kreel::analyzer
