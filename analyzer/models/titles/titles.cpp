#include "analyzer/models/titles/titles.h"

#include "format/model/title_note.h"

namespace kreel::analyzer {

Titles::Titles(Replay& replay) {
  constexpr size_t kMostProcesses = size_t{1} << 18;
  const auto on_title = [this](const Event& event) {
    if (by_pid_.size() < kMostProcesses || by_pid_.contains(event.task->pid))
      by_pid_[event.task->pid].set(event.record.text(event.type->fields[0]).substr(0, kLongestTitle));
  };
  if (!replay.on_note(make_title_type(), on_title)) return;
  replay.on_gap([this](const Gap& gap) {
    if (!gap.is_between_files()) return;
    for (auto& [pid, entry] : by_pid_) entry.is_of_earlier_file = true;
  });
  replay.on(Note::task_start, [this](const Event& event) {
    const auto known = by_pid_.find(event.task->pid);
    if (known != by_pid_.end() && raw(event.task->pid) == raw(event.task->tid))
      known->second.is_reused = true;
  });
}

std::string_view Titles::of(Pid pid) const {
  const auto found = by_pid_.find(pid);
  return found == by_pid_.end() || found->second.is_reused ? std::string_view() : found->second.title;
}

}  // namespace kreel::analyzer
