// Follows a long block back through its wakers: to an interrupt, or to a task that was not itself waiting.
// The chain is taken as the block ends, so one pass is enough and only each task's last long sleep is held.
#pragma once

#include <unordered_map>

#include "analyzer/analyses/diagnose/wake_link.h"
#include "analyzer/models/scheduler/scheduler.h"

namespace kreel::analyzer {

class WakerChains {
 public:
  // Subscribes.
  explicit WakerChains(Replay& replay);

  // Of the task's block that ended at `end`. Empty if there was none, or nothing is known of its waker.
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
