#include "analyzer/analyses/lockup/lockup_alerts.h"

#include <algorithm>

#include "analyzer/analyses/lockup/lockup_report.h"

namespace kreel::analyzer {

std::vector<Alert> LockupAlerts::news(Replay& replay, const LockupResults& results,
                                      const LockupThresholds& thresholds) {
  std::vector<const Lockup*> lockups;
  for (const Lockup& lockup : results.lockups) {
    // A report also lists a task that is blocked for all of a short trace, which every trace is at first.
    if (lockup.kind == LockupKind::hung_task && lockup.duration < thresholds.hung) continue;
    if (!thresholds.are_defaults || stands_out(lockup, results.longest_pause)) lockups.push_back(&lockup);
  }
  std::ranges::stable_sort(lockups, {}, &Lockup::start);
  std::vector<Alert> alerts;
  for (const Lockup* lockup : lockups) {
    if (const auto kind = notice(*lockup))
      alerts.push_back({*kind, lockup->start, lockup->end(), describe_now(replay, *lockup)});
  }
  return alerts;
}

std::optional<Alert::Kind> LockupAlerts::notice(const Lockup& lockup) {
  // A time with interrupts off becomes a hard lockup by going on.
  const LockupKind kind = lockup.kind == LockupKind::hard ? LockupKind::irq_off : lockup.kind;
  const bool is_of_task = kind == LockupKind::hung_task && lockup.task;
  Told& told = told_[{kind, is_of_task ? int64_t{raw(lockup.task->tid)} : int64_t{raw(lockup.cpu)}}];
  const bool is_new = lockup.start >= told.end;
  const bool is_same = !is_new && !told.is_over && lockup.end() > told.start;
  if (!is_new && !(is_same && (!lockup.ongoing || lockup.duration >= 2 * (told.end - told.start))))
    return std::nullopt;
  told = {lockup.start, std::max(lockup.end(), lockup.start + Duration{1}), !lockup.ongoing};
  if (!is_new) return Alert::Kind::update;
  return lockup.kind == LockupKind::irq_off && !lockup.ongoing ? Alert::Kind::outlier : Alert::Kind::warning;
}

}  // namespace kreel::analyzer
