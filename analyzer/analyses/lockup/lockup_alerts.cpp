#include "analyzer/analyses/lockup/lockup_alerts.h"

#include <algorithm>

#include "analyzer/analyses/lockup/lockup_report.h"

namespace kreel::analyzer {

std::vector<Alert> LockupAlerts::new_alerts(Replay& replay, const LockupResults& results,
                                            const LockupThresholds& thresholds) {
  std::vector<const Lockup*> lockups;
  for (const Lockup& lockup : results.lockups) {
    // A report also lists a task that is blocked throughout a short trace, but every live trace starts short.
    if (lockup.kind == LockupKind::hung_task && lockup.duration < thresholds.hung) continue;
    if (!thresholds.are_defaults || stands_out(lockup, results.longest_pause)) lockups.push_back(&lockup);
  }
  std::ranges::stable_sort(lockups, {}, &Lockup::start);
  std::vector<Alert> alerts;
  for (const Lockup* lockup : lockups) {
    if (const auto kind = track(*lockup))
      alerts.push_back({*kind, lockup->start, lockup->end(), describe_now(replay, *lockup)});
  }
  return alerts;
}

std::optional<Alert::Kind> LockupAlerts::track(const Lockup& lockup) {
  // A period with interrupts off turns into a hard lockup if it lasts, so track the two kinds as one.
  const LockupKind kind = lockup.kind == LockupKind::hard ? LockupKind::irq_off : lockup.kind;
  const bool is_of_task = kind == LockupKind::hung_task && lockup.task;
  Announced& last =
      announced_[{kind, is_of_task ? int64_t{raw(lockup.task->tid)} : int64_t{raw(lockup.cpu)}}];
  const bool is_new = lockup.start >= last.end;
  const bool is_same = !is_new && !last.is_over && lockup.end() > last.start;
  if (!is_new && !(is_same && (!lockup.ongoing || lockup.duration >= 2 * (last.end - last.start))))
    return std::nullopt;
  last = {lockup.start, std::max(lockup.end(), lockup.start + Duration{1}), !lockup.ongoing};
  if (!is_new) return Alert::Kind::update;
  return lockup.kind == LockupKind::irq_off && !lockup.ongoing ? Alert::Kind::outlier : Alert::Kind::warning;
}

}  // namespace kreel::analyzer
