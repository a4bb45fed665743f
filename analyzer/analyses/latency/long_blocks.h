// Finds the waits in state D that are long enough to investigate.
#pragma once

#include <map>

#include "analyzer/models/scheduler/task_span.h"
#include "analyzer/replay/replay.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

class LongBlocks {
 public:
  // Takes a span in state D that has ended. An unfinished one is a hung task, which `lockup` reports.
  void add(const TaskSpan& span, Replay& replay);
  // Returns one finding for each distinct kernel stack.
  std::vector<Finding> findings(Replay& replay) const;

 private:
  struct Place {
    TaskSpan longest;
    uint64_t count = 0;
    Duration total{};
  };
  std::map<StackId, Place> places_;
};

}  // namespace kreel::analyzer
