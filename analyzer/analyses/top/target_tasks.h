// A preset records some events for the whole machine, whatever the target. Counts of those are about the
// target all the same, unless the user names tasks or gives --all.
#pragma once

#include "analyzer/analyses/top/counted_events.h"
#include "analyzer/models/scheduler/live_tasks.h"
#include "analyzer/replay/replay.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

class TargetTasks {
 public:
  void declare(Options& options);
  // Subscribes, if some of these events are to be left out.
  void start(Replay& replay, const std::vector<ChosenEvent>& events);

  // If so, it must see the target's forks from the trace's start on.
  bool narrows() const { return family_ != nullptr; }
  // By the task that was running. Counts those that it leaves out.
  bool admits(const Event& event) { return !narrows() || !event.type->whole_machine || is_of_target(event); }

  // How many were left out since clear().
  Fact fact() const;
  void clear() { left_out_ = 0; }

 private:
  bool is_of_target(const Event& event);

  bool shows_all_ = false;
  std::unique_ptr<LiveTasks> family_;
  uint64_t left_out_ = 0;
};

}  // namespace kreel::analyzer
