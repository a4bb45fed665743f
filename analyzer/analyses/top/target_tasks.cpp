#include "analyzer/analyses/top/target_tasks.h"

#include <algorithm>

namespace kreel::analyzer {

void TargetTasks::declare(Options& options) {
  options.flag("--all", "Include tasks outside the target of the recording", shows_all_);
}

void TargetTasks::start(Replay& replay, const std::vector<ChosenEvent>& events) {
  const Scope& scope = replay.info().scope;
  const Selection& selection = replay.selection();
  if (shows_all_ || !selection.pids.empty() || !selection.comms.empty()) return;
  // A trace does not say which tasks are in a cgroup, so only pids and tids can be followed.
  if (scope.pids.empty() && scope.tids.empty()) return;
  if (std::ranges::none_of(events, [](const ChosenEvent& event) { return event.type->whole_machine; }))
    return;
  family_ = std::make_unique<LiveTasks>(replay.info());
  replay.on(Note::task_start, [this](const Event& event) {
    family_->note_fork(*event.task, Pid{static_cast<int32_t>(event.record.values[0])},
                       Tid{static_cast<int32_t>(event.record.values[1])});
  });
}

bool TargetTasks::is_of_target(const Event& event) {
  LiveTask live;
  family_->identify(live, *event.task);
  left_out_ += !live.span.in_scope;
  return live.span.in_scope;
}

Fact TargetTasks::fact() const {
  return {"out_of_scope", left_out_ > 0 ? "Events outside the target (see --all)" : "", left_out_};
}

}  // namespace kreel::analyzer
