#include "recorder/sources/drain/task_seeder.h"

#include <sched.h>

#include <algorithm>

#include "recorder/machine/clock.h"
#include "recorder/machine/host.h"

namespace kreel::recorder {

TaskSeeder::TaskSeeder(ProcessTable& table, TaskCgroups& cgroups, std::vector<Pid> pids, bool with_mappings,
                       MappingListener on_mapping, Allowance share)
    : table_(table),
      cgroups_(cgroups),
      pids_(std::move(pids)),
      with_mappings_(with_mappings),
      has_proc_(proc_shows_our_pids()),
      on_mapping_(std::move(on_mapping)),
      share_(std::move(share)) {}

void TaskSeeder::read(ProcessView& view, bool with_cgroups) {
  for (const Tid tid : view.tids) {
    auto thread = read_thread(view.pid, tid);
    if (thread && with_cgroups) thread->cgroups = read_cgroups(view.pid, tid);
    if (thread) view.threads.push_back(std::move(*thread));
  }
  if (!with_mappings_ || !view.is_last) return;
  const auto files = std::make_shared<std::vector<MappedFile>>();
  const auto read_files = [files, pid = view.pid, build_ids = build_ids_] {
    *files = read_mappings(pid);
    for (MappedFile& file : *files) build_ids->fill(pid, file);
  };
  // Reading a process's mappings takes a lock that one of its hung threads may hold forever, and users often
  // start the recorder because of hung tasks.
  const bool may_hang = !view.is_first || std::ranges::count(view.threads, 'D', &ThreadStatus::state) > 0;
  if (!may_hang) read_files();
  if (!may_hang || errands_.run(read_files, std::chrono::seconds(1))) view.files = std::move(*files);
}

void TaskSeeder::use(const ProcessView& view, Time time) {
  for (const ThreadStatus& thread : view.threads) {
    table_.restate_task(time, view.pid, thread.tid, thread.comm, thread.is_32_bit);
    cgroups_.place(time, thread.tid, thread.cgroups);
  }
  if (view.files.empty()) return;
  const std::vector<Mapping> mappings = table_.restate_mappings(time, view.pid, view.files);
  for (size_t i = 0; i < mappings.size(); ++i) on_mapping_(view.pid, view.files[i], mappings[i]);
}

bool TaskSeeder::seed() {
  if (!has_proc_) return !pids_.empty();
  const bool with_cgroups = cgroups_.can_read();
  for (ProcessViews views(pids_); !views.is_done();) {
    ProcessView view = views.next();
    read(view, with_cgroups);
    use(view, Time{});
    table_.forget_before(Time{});
  }
  return true;
}

void TaskSeeder::rescan_if_due(Worker& worker, Time now) {
  if (resume_ && now >= next_rescan_) {
    next_rescan_ = kEndOfTime;
    return std::exchange(resume_, nullptr)();
  }
  const bool can_make_up = was_short_ && (table_.has_spare_room() || (table_.has_room() && now >= next_try_));
  if (!(has_lost_records_ || can_make_up) || now < next_rescan_) return;
  has_lost_records_ = false;
  was_short_ &= !can_make_up;
  next_try_ = now + std::chrono::seconds(30);
  table_.exit_unless(now, [](Tid tid) { return sched_getscheduler(raw(tid)) >= 0; });
  next_rescan_ = has_proc_ ? kEndOfTime : now + std::chrono::seconds(1);
  if (!has_proc_) return;
  const auto is_watched = [this](const ProcessView& view) {
    return pids_.empty() || table_.knows(view.pid) || table_.has_missed(view.pid) ||
           (!view.threads.empty() && table_.knows(view.threads[0].parent));
  };
  const auto rest = [this, paid = std::make_shared<Duration>()](Duration cost) {
    next_rescan_ = recorder::now() + share_.time_to_earn(cost - std::exchange(*paid, cost));
  };
  start_sweep(worker, {.read = [this](ProcessView& view) { read(view, true); },
                       .use =
                           [this, is_watched](const ProcessView& view) {
                             if (is_watched(view)) use(view, view.time);
                           },
                       .done = rest,
                       .pace =
                           [this, rest](Duration cost, ProcessSweep::Resume resume) {
                             if (!share_.is_of_budget()) return resume();
                             rest(cost);
                             resume_ = std::move(resume);
                           }});
}

}  // namespace kreel::recorder
