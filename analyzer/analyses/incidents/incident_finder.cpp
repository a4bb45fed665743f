#include "analyzer/analyses/incidents/incident_finder.h"

namespace kreel::analyzer {

IncidentFinder::IncidentFinder(Replay& replay)
    : finder_(replay.model<CauseFinder>()),
      forks_(replay),
      softirqs_(replay),
      kills_(replay),
      packets_(replay) {}

std::vector<Finding> IncidentFinder::findings(Time begin) {
  finder_.model().refresh();
  const Scene scene{finder_, intersection(finder_.model().window(), {.begin = begin})};
  std::vector<Finding> found;
  if (scene.window.end <= scene.window.begin) return found;
  for (const Episode& episode : find_episodes(scene)) {
    for (const auto judge : {judge_cpu, judge_memory, judge_storage, judge_lock}) {
      std::optional<Finding> finding = judge(scene, episode);
      if (!finding) continue;
      found.push_back(std::move(*finding));
      break;
    }
  }
  find_deadlocks(scene, found);
  forks_.find(scene, found);
  softirqs_.find(scene, found);
  kills_.find(scene, found);

  // With tasks selected, an incident of the machine counts only if it names one of them.
  std::vector<Finding> of_machine;
  for (const auto find : {find_interrupt_storms, find_steal, find_stuck_disks, find_listen_overflows})
    find(scene, of_machine);
  packets_.find(scene, of_machine);
  const auto is_selected = [&](Tid tid) {
    const Account* account = scene.model().ledger().book().find(tid);
    return account != nullptr && scene.model().is_selected(*account);
  };
  for (Finding& finding : of_machine) {
    if (scene.replay().selection().restricts_only_time() || is_selected(finding.tid) ||
        std::ranges::any_of(finding.victims, is_selected))
      found.push_back(std::move(finding));
  }
  return found;
}

bool IncidentFinder::is_batch_work(Tid tid) const {
  const Account* account = finder_.model().ledger().book().find(tid);
  return account != nullptr && account->priority > thread_notes::kUsualPriority;
}

std::vector<std::string> IncidentFinder::limits() const {
  const TimeModel& model = finder_.model();
  std::vector<std::string> notes;
  if (!model.ledger().sees_waits())
    notes.emplace_back("without context switches, only incidents of the whole machine are found");
  if (model.counters().empty())
    notes.emplace_back("without counters, limits of cgroups, disks and the network are not checked");
  if (model.ledger().sees_waits() &&
      model.replay().info().types_named(thread_notes::make_lock_wait_type().name).empty())
    notes.emplace_back("only the default preset with a CPU budget looks at who holds a lock");
  return notes;
}

}  // namespace kreel::analyzer
