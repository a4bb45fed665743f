#include "recorder/session/task_seeder.h"

#include <sched.h>

#include <algorithm>
#include <future>

#include "recorder/machine/clock.h"
#include "recorder/machine/host.h"
#include "recorder/messages.h"

namespace kreel {

TaskSeeder::TaskSeeder(ProcessTable& table, std::vector<Pid> pids, bool with_mappings,
                       MappingListener on_mapping)
    : table_(table),
      pids_(std::move(pids)),
      with_mappings_(with_mappings),
      has_proc_(proc_shows_our_pids()),
      on_mapping_(std::move(on_mapping)) {}

void TaskSeeder::read(ProcessView& view, MappingReader& reader) const {
  for (const Tid tid : list_threads(view.pid)) {
    if (auto thread = read_thread(view.pid, tid)) view.threads.push_back(std::move(*thread));
  }
  if (!with_mappings_) return;
  const bool may_hang = std::ranges::count(view.threads, 'D', &ThreadStatus::state) > 0;
  view.files = may_hang ? read_or_give_up(view.pid) : reader.read(view.pid);
}

// Reading a process's mappings waits for a lock that a hung thread of it may hold for good, and hung tasks
// are what people start the recorder for. So a thread that can be left behind does the reading.
std::vector<MappedFile> TaskSeeder::read_or_give_up(Pid pid) const {
  constexpr long kMostLeftBehind = 4;
  if (readers_.use_count() > kMostLeftBehind) return {};
  std::packaged_task task([pid] { return MappingReader().read(pid); });
  std::future<std::vector<MappedFile>> files = task.get_future();
  std::thread([task = std::move(task), counted = readers_]() mutable { task(); }).detach();
  return files.wait_for(std::chrono::seconds(1)) == std::future_status::ready ? files.get()
                                                                              : std::vector<MappedFile>();
}

void TaskSeeder::use(const ProcessView& view, Time time) {
  for (const ThreadStatus& thread : view.threads)
    table_.restate_task(time, view.pid, thread.tid, thread.comm);
  if (view.files.empty() || !table_.restate_mappings(time, view.pid)) return;
  for (const MappedFile& file : view.files) on_mapping_(view.pid, file, table_.map(time, view.pid, file));
}

void TaskSeeder::seed() {
  if (!has_proc_) {
    if (pids_.empty())
      warn("/proc is not that of this pid namespace, so tasks that already run have no names");
    return;
  }
  MappingReader reader;
  for (const Pid pid : pids_.empty() ? list_processes() : pids_) {
    ProcessView view{pid};
    read(view, reader);
    use(view, Time{});
  }
}

void TaskSeeder::mend_if_due(Worker& worker, Time now) {
  if (!is_doubted_ || now < next_mending_) return;
  is_doubted_ = false;
  table_.exit_unless(now, [](Tid tid) { return sched_getscheduler(raw(tid)) >= 0; });
  next_mending_ = has_proc_ ? kEndOfTime : now + std::chrono::seconds(1);
  if (!has_proc_) return;
  const auto is_watched = [this](const ProcessView& view) {
    return pids_.empty() || table_.knows(view.pid) ||
           (!view.threads.empty() && table_.knows(view.threads[0].parent));
  };
  start_sweep(worker,
              {.read = [this, reader = MappingReader()](ProcessView& view) mutable { read(view, reader); },
               .use =
                   [this, is_watched](const ProcessView& view) {
                     if (is_watched(view)) use(view, view.time);
                   },
               // Losses come when the machine is busy, so this takes at most a twentieth of a CPU.
               .done = [this](Duration cost) { next_mending_ = kreel::now() + 20 * cost; }});
}

}  // namespace kreel
