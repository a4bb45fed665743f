// Some presets record events for the whole machine, whatever the target. This class limits the counts of
// those events to the target's tasks, unless the user selects tasks or gives --all.
#pragma once

#include "analyzer/analyses/top/counted_events.h"
#include "analyzer/models/scheduler/live_tasks.h"
#include "analyzer/replay/replay.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

class TargetTasks {
 public:
  void declare(Options& options);
  // Subscribes only if some of these events must be filtered.
  void start(Replay& replay, const std::vector<ChosenEvent>& events);

  // Whether it filters. If so, the replay must begin at the start of the trace, to see the target's forks.
  bool narrows() const { return family_ != nullptr; }
  // Decides by the task that was running, and counts the events that it rejects.
  bool admits(const Event& event) { return !narrows() || !event.type->whole_machine || is_of_target(event); }

  // The number of events rejected since clear().
  Fact fact() const;
  void clear() { left_out_ = 0; }

 private:
  bool is_of_target(const Event& event);

  bool shows_all_ = false;
  std::unique_ptr<LiveTasks> family_;
  uint64_t left_out_ = 0;
};

}  // namespace kreel::analyzer
