#include "recorder/sources/drain/task_changes.h"

#include <algorithm>
#include <atomic>

#include "format/file/write/trace_writer.h"
#include "recorder/machine/clock.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

// The ring buffers fill while the drain thread waits for files. So it waits at most 250 ms at a time, and at
// most a third of the time overall.
constexpr Duration kLongestWait = 250ms;
constexpr int kTimePerWait = 3;

struct BuildIdJob {
  std::vector<TaskChange> maps;
  std::atomic<size_t> done = 0;
};

}  // namespace

TaskChanges::TaskChanges(ProcessTable& processes, TaskCgroups& cgroups, TraceWriter& writer, Options options)
    : processes_(processes),
      cgroups_(cgroups),
      writer_(writer),
      options_(std::move(options)),
      knows_kernel_threads_(writer.info().pid_namespace == 0) {}

void TaskChanges::add(TaskChange change) {
  // Since Linux 6.4 a kernel thread gets its name at creation, without a COMM record.
  constexpr Pid kKthreadd{2};
  if (knows_kernel_threads_ && change.kind == TaskChange::Kind::fork && change.parent_pid == kKthreadd)
    change.comm = read_thread(change.pid, change.tid).value_or(ThreadStatus{}).comm;
  if (change.kind == TaskChange::Kind::map) change.file.seen_unix_ns = unix_ns(change.time);
  changes_.push_back(std::move(change));
}

void TaskChanges::apply(Time until) {
  std::ranges::stable_sort(changes_, {}, &TaskChange::time);
  const auto end = std::ranges::upper_bound(changes_, until, {}, &TaskChange::time);
  const std::span due(changes_.begin(), end);
  if (options_.keeps_mappings) read_build_ids(due);
  std::ranges::stable_sort(moves_, {}, &TaskCgroups::Move::time);
  absl::flat_hash_set<Tid> gone;
  for (const TaskChange& change : changes_) {
    if (change.kind == TaskChange::Kind::exit) gone.insert(change.tid);
  }
  for (const TaskChange& change : due) {
    apply_moves(change.time);
    // If the task has exited or moved since, /proc no longer shows where it was at the exec.
    if (change.kind == TaskChange::Kind::exec && !gone.contains(change.tid) &&
        std::ranges::count(moves_, change.tid, &TaskCgroups::Move::tid) == 0) {
      cgroups_.on_exec(change.time, change.pid, change.tid);
    }
    apply(change);
  }
  apply_moves(until);
  changes_.erase(changes_.begin(), end);
}

void TaskChanges::apply_moves(Time until) {
  for (; !moves_.empty() && moves_.front().time <= until; moves_.pop_front())
    cgroups_.on_move(moves_.front());
}

// If a build id is not read in time, the inode identifies the file. That is enough to store its symbols.
void TaskChanges::read_build_ids(std::span<TaskChange> changes) {
  const Time began = now();
  absl::erase_if(slow_devices_, [&](const auto& entry) { return entry.second < began; });
  const auto job = std::make_shared<BuildIdJob>();
  std::vector<MappedFile*> files;
  for (TaskChange& change : changes) {
    if (change.file.inode == 0 || slow_devices_.contains(change.file.device)) continue;
    job->maps.push_back(change);
    files.push_back(&change.file);
  }
  waited_until_ = std::max(waited_until_, began);
  const Duration patience = kLongestWait - (waited_until_ - began) / kTimePerWait;
  if (files.empty() || patience < kLongestWait / 4) return;
  const auto read = [job, build_ids = build_ids_] {
    // The mappings are in time order, and a file that has not changed since the first has not since a later
    // one.
    absl::flat_hash_map<std::pair<uint64_t, uint64_t>, std::string> unchanged;
    for (TaskChange& map : job->maps) {
      std::string& known = unchanged[{map.file.device, map.file.inode}];
      if (known.empty()) build_ids->fill(map.pid, map.file);
      known.empty() ? known = map.file.build_id : map.file.build_id = known;
      ++job->done;
    }
  };
  errands_.run(read, patience);
  const size_t done = job->done;
  for (size_t i = 0; i < done; ++i) *files[i] = job->maps[i].file;
  if (done == 0) slow_devices_[files[0]->device] = began + 10s;
  waited_until_ += (now() - began) * kTimePerWait;
}

// When a task execs a program that is privileged or unreadable, the kernel detaches the task's events and
// reports an exit. A real exit can be told apart, as it comes only after the program was mapped.
void TaskChanges::apply(const TaskChange& change) {
  using Kind = TaskChange::Kind;
  const bool follows_exec = without_program_.erase(change.tid) > 0;
  if (change.kind == Kind::exec) without_program_.insert(change.tid);
  if (change.kind == Kind::exit && follows_exec) {
    options_.on_detach(change.time, change.pid);
    // Unless all tasks are watched, no more records will come for this task, so it can be forgotten.
    if (!options_.sees_all_tasks) processes_.exit(change.time, change.pid, change.tid);
    return;
  }
  if (change.kind == Kind::map && !options_.keeps_mappings) {
    if (shows_32_bit_program(change.file)) processes_.mark_32_bit(change.time, change.pid, change.tid);
    return;
  }
  const Mapping mapping = apply_change(change, processes_, writer_);
  if (change.kind == Kind::fork) options_.on_task(processes_.task_at(change.time, change.pid, change.tid));
  if (mapping.module != nullptr) options_.on_mapping(change.pid, change.file, mapping);
}

}  // namespace kreel::recorder
