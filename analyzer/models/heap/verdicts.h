// Decides whether each unfreed object is leaked or uncertain. Private to this folder.
#pragma once

#include "analyzer/models/heap/leaks.h"
#include "analyzer/models/heap/site_groups.h"

namespace kreel::analyzer {

// How completely the objects of one allocating event were recorded.
struct AllocCoverage {
  bool lacks_frees = false;
  uint64_t sampled_bits = 0;
};

struct HeapEvidence {
  const MemoryEvents& events;
  const std::vector<AllocCoverage>& coverage;  // one for each of events.allocs
  const Heap& heap;
  const SiteGroups& groups;
  // Whether to raise the minimum age to the usual lifetime of the freed objects from the same stack.
  bool learns_ages = false;

  // How many objects this one stands for, if only a sample was recorded.
  uint64_t stands_for(const LiveObject& object) const;
};

// Fills `summary.leaks` and `summary.uncertain`. The summary's times and `min_age` must be set already.
void judge(Replay& replay, const HeapEvidence& evidence, LeakSummary& summary);

}  // namespace kreel::analyzer
