// The scheduler's spans within a replay's selection, clipped to the selected time.
#pragma once

#include "analyzer/models/scheduler/scheduler.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer {

class Slices {
 public:
  enum class Tasks : uint8_t { selected, all };

  // Subscribes to the scheduler. Each CPU's running spans, including its idle task's, come in time order. An
  // end of a span that was clipped is marked Bound::edge.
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
