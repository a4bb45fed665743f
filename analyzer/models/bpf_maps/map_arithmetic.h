// Sums and differences of maps. Entries must be sorted by key and then by CPU, and stay so.
#pragma once

#include <compare>

#include "format/system/bpf/bpf_map.h"

namespace kreel::analyzer {

std::strong_ordering compare_keys(const BpfEntry& a, const BpfEntry& b);

// Merges a per-CPU map into one entry for each key. Amounts add up. Any other field is kept if all CPUs agree
// on it, and is otherwise empty.
void sum_cpus(BpfMap& map);

// Turns amounts into their change since `earlier`, a reading of the same layout. An amount that fell becomes
// signed. A key that `earlier` lacks counts from 0, unless `earlier` was cut short: then its change is empty.
void subtract(BpfMap& map, const BpfMap& earlier);

}  // namespace kreel::analyzer
