#include "analyzer/models/time/busy_threads.h"

#include "analyzer/replay/empty_selection.h"
#include "analyzer/replay/missing_events.h"

namespace kreel::analyzer {

BusyThreads::BusyThreads(TimeModel& model, TimeRange window) {
  // A thread is idle if it was active for less than 1% of its time, and far less than the busiest.
  constexpr double kIdleShare = 0.01;
  const TimeWeights weights(window);
  const auto activity = [](const ThreadTime& thread) { return thread.lost + thread.running; };
  for (const Account& account : model.accounts()) {
    if (!model.is_selected(account)) continue;
    ThreadTime thread{&account, model.parts(account, weights)};
    for (const TimePart& part : thread.parts) {
      thread.lost += part.is_lost() ? part.time : 0;
      thread.running += part.kind == TimeKind::on_cpu ? part.time : 0;
    }
    if (!thread.parts.empty()) threads.push_back(std::move(thread));
  }
  std::ranges::stable_sort(threads, std::greater{}, activity);
  if (threads.empty()) warn_of_empty_selection(model.replay(), "thread", warnings);
  const double most = threads.empty() ? 0 : activity(threads.front());
  if (most > 0 || !model.replay().selection().restricts_tasks()) {
    idle = std::erase_if(threads, [&](const ThreadTime& thread) {
      return activity(thread) < kIdleShare * time_of(thread.parts) && activity(thread) <= most / 4;
    });
  }
  if (model.ledger().book().has_lost_stacks()) {
    warnings.push_back({WarningCode::left_out,
                        "the selected time has too many different stacks, so the rarest are counted "
                        "without them; choose less time with --from and --to"});
  }
}

void require_waits(const TimeModel& model) {
  if (!model.ledger().sees_waits())
    throw MissingEvents(model.replay(), "context switches of all tasks on all CPUs", "--preset default -a");
}

}  // namespace kreel::analyzer
