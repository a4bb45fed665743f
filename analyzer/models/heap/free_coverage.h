// Checks that frees were recorded in full. Otherwise an object without a free proves no leak.
#pragma once

#include "analyzer/models/heap/memory_events.h"

namespace kreel::analyzer {

// Why the recording may have left out frees of these allocations, apart from gaps. Empty if it has them all.
std::string why_frees_are_missing(const TraceInfo& info, const MemoryEvents& events, const AllocEvent& alloc);

// The address bits that the kernel's filter required to be zero; 0 if the event was not sampled.
uint64_t sampled_bits(const AllocEvent& alloc);

// Whether slab objects are followed without the probes that see kfree_rcu and bulk frees.
bool lacks_hidden_free_probes(const MemoryEvents& events);

}  // namespace kreel::analyzer
