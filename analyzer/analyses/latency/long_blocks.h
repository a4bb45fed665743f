// Finds the waits in state D that a person should look into.
#pragma once

#include <map>

#include "analyzer/models/scheduler/task_span.h"
#include "analyzer/replay/replay.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

class LongBlocks {
 public:
  // A span in state D that has ended. One that has not is a hung task, and `lockup` reports those.
  void add(const TaskSpan& span, Replay& replay);
  // One for each place in the kernel.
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
