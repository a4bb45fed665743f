// An object without a free is only evidence if its free would have been recorded.
#pragma once

#include "analyzer/models/heap/memory_events.h"

namespace kreel::analyzer {

// Why the trace may lack the frees of these allocations even where nothing was lost. Empty if it has them.
std::string why_frees_are_missing(const TraceInfo& info, const MemoryEvents& events, const AllocEvent& alloc);

// The address bits that the kernel's filter required to be zero; 0 if the event was not sampled.
uint64_t sampled_bits(const AllocEvent& alloc);

// Whether slab objects are followed without the probes that see kfree_rcu and bulk frees.
bool lacks_hidden_free_probes(const MemoryEvents& events);

}  // namespace kreel::analyzer
