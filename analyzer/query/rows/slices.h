// All of the scheduler's spans that a replay's selection holds, clipped to its time.
#pragma once

#include "analyzer/models/scheduler/scheduler.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer {

class Slices {
 public:
  enum class Tasks : uint8_t { selected, all };

  // Subscribes. Each CPU's spans of running come in order, with those of its idle task. A span that the
  // selected time clips has Bound::edge there.
  Slices(Replay& replay, bool with_stacks, Scheduler::SpanHandler handler, Tasks tasks = Tasks::selected);

  // After the replay: hands out the spans that were still going on, and returns warnings.
  Warnings finish();

 private:
  void add(TaskSpan span) const;

  Replay& replay_;
  Scheduler& scheduler_;
  Scheduler::SpanHandler handler_;
  Tasks tasks_;
};

}  // namespace kreel::analyzer
