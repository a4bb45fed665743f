// Follows a long wait in state D back through its wakers, to an interrupt or to a task that was not waiting.
// A chain is built when its wait ends, so one pass is enough. Only each task's last long sleep is kept.
#pragma once

#include <unordered_map>

#include "analyzer/analyses/diagnose/wake_link.h"
#include "analyzer/models/scheduler/scheduler.h"

namespace kreel::analyzer {

class WakerChains {
 public:
  // Subscribes to the scheduler model.
  explicit WakerChains(Replay& replay);

  // The chain for the task's wait that ended at `end`. Empty if there was none, or its waker is unknown.
  std::vector<WakeLink> find(Tid tid, Time end) const;

 private:
  using Chain = std::vector<TaskSpan>;

  void on_sleep(const TaskSpan& sleep);
  Chain follow(const TaskSpan& block) const;
  void forget_old_sleeps(Time now);

  Replay& replay_;
  std::unordered_map<Tid, TaskSpan> last_long_sleep_;
  size_t forget_at_size_;
  std::vector<Chain> chains_;
};

}  // namespace kreel::analyzer
