#pragma once

#include "analyzer/models/heap/leak_tracker.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

// Sets what a program's recorded calls left allocated beside what its resident memory gained. Both are taken
// at the samples of the counter, as a program may free everything just before it exits.
class ResidentGrowth {
 public:
  // Subscribes to the counters.
  ResidentGrowth(Replay& replay, const LeakTracker& tracker);
  ResidentGrowth(const ResidentGrowth&) = delete;
  ResidentGrowth& operator=(const ResidentGrowth&) = delete;

  void add_to(Report& report) const;

 private:
  struct Sizes {
    uint64_t resident = 0, allocated = 0;
  };

  const LeakTracker& tracker_;
  std::optional<Sizes> first_, last_;
};

}  // namespace kreel::analyzer
