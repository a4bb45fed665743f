#include "analyzer/analyses/top/target_tasks.h"

#include <algorithm>

namespace kreel::analyzer {

void TargetTasks::declare(Options& options) {
  options.flag("--all", "Include tasks outside the target of the recording", shows_all_);
}

void TargetTasks::start(Replay& replay, const std::vector<ChosenEvent>& events) {
  if (shows_all_ || replay.selection().restricts_tasks()) return;
  if (std::ranges::none_of(events, [](const ChosenEvent& event) { return event.type->whole_machine; }))
    return;
  family_ = std::make_unique<LiveTasks>(replay.info());
  if (!family_->has_target()) return family_.reset();
  replay.on(Note::task_start, [this](const Event& event) { family_->note_fork(event); });
}

bool TargetTasks::is_of_target(const Event& event) {
  const bool is_in_scope = family_->is_in_scope(*event.task);
  left_out_ += !is_in_scope;
  return is_in_scope;
}

Fact TargetTasks::fact() const {
  return {"out_of_scope", left_out_ > 0 ? "Events outside the target (see --all)" : "", left_out_};
}

}  // namespace kreel::analyzer
