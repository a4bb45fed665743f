#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <deque>

#include "analyzer/models/titles/titles.h"
#include "analyzer/query/rows/derived_tables.h"
#include "analyzer/replay/replay.h"

namespace kreel::analyzer {
namespace {

// A task can have events after its exit note, so it is kept this long. It is then written and freed, so that
// memory use depends on the number of live tasks.
constexpr Duration kKeepAfterExit = std::chrono::minutes(1);

struct Life {
  Task task;
  Pid parent_pid = Pid::unknown;
  Tid parent_tid = Tid::unknown;
  Time first{};
  Time last{};
  std::optional<Time> exit;
  int64_t samples = 0;
  bool is_selected = false;
};

class TaskRows {
 public:
  TaskRows(Replay& replay, const RowSink& sink)
      : replay_(replay), sink_(sink), titles_(replay.model<Titles>()) {
    for (const EventType& type : replay.info().types) {
      if (type.name == note_name(Note::counter) || type.name == note_name(Note::mark)) continue;
      replay.on(type, [this](const Event& event) { see(event); }, Edges::include);
    }
    replay.on(Note::task_start, [this](const Event& event) {
      if (Life* life = find(event.task->tid)) {
        life->parent_pid = Pid{static_cast<int32_t>(event.record.values[0])};
        life->parent_tid = Tid{static_cast<int32_t>(event.record.values[1])};
      }
    });
    replay.on(Note::task_exit, [this](const Event& event) { on_exit(event); });
    replay.on_gap([this](const Gap& gap) {
      if (gap.is_between_files()) between_files_.push_back({gap.begin, gap.end + Duration{1}});
    });
  }

  void finish() {
    std::vector<const Life*> lives;
    for (const auto& [tid, life] : lives_) lives.push_back(&life);
    std::ranges::sort(lives, {}, [](const Life* life) { return life->task.tid; });
    for (const Life* life : lives) write(*life);
  }

 private:
  Life* find(Tid tid) {
    const auto found = lives_.find(tid);
    return found == lives_.end() ? nullptr : &found->second;
  }

  void see(const Event& event) {
    const Task& task = *event.task;
    if (task.tid == Tid::unknown) return;
    auto [entry, is_new] = lives_.try_emplace(task.tid);
    Life& life = entry->second;
    const bool is_tid_reused = !is_new && task.birth > life.task.birth;
    if (is_tid_reused) write(life);
    if (is_new || is_tid_reused) life = {.task = task, .first = event.time};
    if (task.pid != Pid::unknown) life.task.pid = task.pid;
    if (!task.comm.view().empty()) life.task.comm = task.comm;
    life.task.is_32_bit = task.is_32_bit;
    if (task.cgroup != nullptr) life.task.cgroup = task.cgroup;
    life.last = event.time;
    if (!replay_.selection().has(event)) return;
    life.is_selected = true;
    life.samples += event.type->is_sample();
  }

  void on_exit(const Event& event) {
    if (Life* life = find(event.task->tid)) {
      life->exit = event.time;
      exits_.emplace_back(event.time, event.task->tid);
    }
    for (; !exits_.empty() && exits_.front().first + kKeepAfterExit < event.time; exits_.pop_front()) {
      const auto [time, tid] = exits_.front();
      const Life* life = find(tid);
      // A thread that runs exec lives on under the tid of the leader, which exits.
      if (life == nullptr || life->exit != time || life->last > time + kKeepAfterExit / 2) continue;
      write(*life);
      lives_.erase(tid);
    }
  }

  void write(const Life& life) const {
    if (!life.is_selected) return;
    const Task& task = life.task;
    const Cgroup none("", "", ""), &cgroup = task.cgroup != nullptr ? *task.cgroup : none;
    const std::string name = cgroup.name();
    const auto text = [](std::string_view value) { return value.empty() ? Cell{} : Cell::text(value); };
    // After a reboot, a task whose fork was not recorded has the boot for its birth.
    const bool has_start = task.birth != Time{} && std::ranges::none_of(between_files_, [&](TimeRange gap) {
                             return gap.contains(task.birth);
                           });
    sink_({std::array{
        has_start ? time_cell(replay_, task.birth) : Cell{},
        life.exit ? time_cell(replay_, *life.exit) : Cell{}, Cell::of(task.pid), Cell::of(task.tid),
        Cell::text(task.comm.view()), Cell::of(life.parent_pid), Cell::of(life.parent_tid),
        time_cell(replay_, life.first), time_cell(replay_, life.last), Cell::integer(life.samples),
        Cell::integer(task.is_32_bit ? 1 : 0), cgroup_cell(task), text(name), text(cgroup.unit()),
        text(cgroup.container()), text(cgroup.pod()), text(titles_.of(task.pid))}});
  }

  Replay& replay_;
  std::vector<TimeRange> between_files_;
  const RowSink& sink_;
  const Titles& titles_;
  absl::flat_hash_map<Tid, Life> lives_;
  std::deque<std::pair<Time, Tid>> exits_;
};

Warnings read_tasks(Replay& replay, const RowRequest& /*request*/, const RowSink& sink) {
  TaskRows rows(replay, sink);
  replay.run();
  rows.finish();
  return {};
}

}  // namespace

RowTable make_task_table() {
  return {"tasks",
          "Each thread, under its last name and cgroup",
          {{"start_ns"},
           {"exit_ns"},
           {"pid"},
           {"tid"},
           {"comm", CellKind::text},
           {"parent_pid"},
           {"parent_tid"},
           {"first_seen_ns"},
           {"last_seen_ns"},
           {"events"},
           {"is_32_bit"},
           {"cgroup", CellKind::text},
           {"cgroup_name", CellKind::text},
           {"unit", CellKind::text},
           {"container", CellKind::text},
           {"pod", CellKind::text},
           {"title", CellKind::text}},
          read_tasks};
}

}  // namespace kreel::analyzer
