// Decides, for each object that has no free, what the trace supports. Private to this folder.
#pragma once

#include "analyzer/models/heap/leaks.h"
#include "analyzer/models/heap/site_groups.h"

namespace kreel::analyzer {

// What holds for all objects of one allocating event.
struct AllocTerms {
  bool lacks_frees = false;
  uint64_t sampled_bits = 0;
};

struct HeapEvidence {
  const MemoryEvents& events;
  const std::vector<AllocTerms>& terms;  // one for each of events.allocs
  const Heap& heap;
  const SiteGroups& groups;
  // Whether objects are also young while their stack's other objects have been seen to live longer.
  bool learns_ages = false;
};

// Fills the two lists of `summary`, whose times and `min_age` are set.
void judge(Replay& replay, const HeapEvidence& evidence, LeakSummary& summary);

}  // namespace kreel::analyzer
