#include "recorder/sources/cgroups/task_cgroups.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/base/limits.h"
#include "recorder/machine/clock.h"
#include "recorder/machine/host.h"
#include "recorder/machine/proc_tasks.h"
#include "recorder/perf/perf_event.h"
#include "recorder/sources/cgroups/containers.h"
#include "recorder/sources/cgroups/hierarchies.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

bool is_in_initial_cgroup_namespace() {
  constexpr uint64_t kInitialNamespace = 0xeffffffb;
  struct stat status{};
  return stat("/proc/self/ns/cgroup", &status) != 0 || status.st_ino == kInitialNamespace;
}

}  // namespace

std::optional<PlannedEvent> plan_cgroup_moves(Tracefs& tracefs) {
  constexpr std::string_view kName = "cgroup:cgroup_attach_task";
  // The tracepoint gives the host's thread ids.
  if (pid_namespace() != 0 || !tracefs.is_available() || !tracefs.has_event(kName)) return std::nullopt;
  PlannedEvent event{.format = tracefs.format(kName), .in_recorder = true, .use = EventUse::floor};
  event.type = event.format->type;
  event.type.whole_machine = true;
  event.attr = base_attr(PERF_TYPE_TRACEPOINT, event.format->kernel_id);
  event.attr.sample_type |= PERF_SAMPLE_RAW;
  const EventType& type = event.type;
  const bool has_fields =
      type.find_integer("pid") && type.find_integer("dst_root") && type.find_text("dst_path");
  return has_fields && may_watch_all_tasks() ? std::optional(event) : std::nullopt;
}

std::string read_cgroups(Pid pid, Tid tid) {
  return try_read_file(fmt::format("/proc/{}/task/{}/cgroup", raw(pid), raw(tid))).value_or("");
}

TaskCgroups::TaskCgroups(ProcessTable& table, const std::optional<PlannedEvent>& moves, bool for_perf,
                         TaskListener on_change)
    : table_(table),
      moves_(moves ? &*moves : nullptr),
      for_perf_(for_perf),
      on_change_(std::move(on_change)),
      has_proc_(proc_shows_our_pids()),
      sees_whole_paths_(is_in_initial_cgroup_namespace()) {}

// The ring buffers fill meanwhile, so after one timeout no more errands of that kind are run for a while.
bool TaskCgroups::run_errand(std::function<void()> job, Time& skip_until) {
  if (!has_proc_ || now() < skip_until) return false;
  if (errands_.run(std::move(job), 250ms)) return true;
  skip_until = now() + 10s;
  return false;
}

bool TaskCgroups::can_read() {
  return run_errand([] { read_cgroups(Pid{getpid()}, Tid{getpid()}); }, skip_proc_until_);
}

const Cgroup* TaskCgroups::find_or_add(const std::string& path) {
  if (const Cgroup* known = table_.find_cgroup(path)) return known;
  const Cgroup plain = cgroup_from_path(path);
  if (plain.container().empty() && plain.pod().empty()) return table_.add_cgroup(plain);
  const auto named = std::make_shared<Cgroup>(plain);
  const auto read = [named, path] { *named = cgroup_from_files(path); };
  return table_.add_cgroup(run_errand(read, skip_names_until_) ? *named : plain);
}

void TaskCgroups::place(Time time, Tid tid, std::string_view text) {
  const std::string path = choose_cgroup(text, for_perf_);
  if (path.empty()) return;
  table_.move(time, tid, find_or_add(path));
  on_change_(table_.task_at(time, Pid::unknown, tid));
}

// A sample of base_attr() has its event's id, the pid and tid, the time, and then the raw data.
TaskCgroups::Move TaskCgroups::parse_move(ByteSpan record) const {
  constexpr size_t kTime = sizeof(perf_event_header) + 16, kRaw = kTime + sizeof(Time) + sizeof(uint32_t);
  const EventType& type = moves_->type;
  std::vector<uint64_t> values(type.slot_count);
  std::vector<std::string_view> strings(type.slot_count);
  RecordDecoder(*moves_->format).decode(record.subspan(kRaw), values.data(), strings.data());
  const Record fields{values.data(), strings.data()};
  return {load<Time>(&record[kTime]), Tid{static_cast<int32_t>(fields.integer(*type.find_integer("pid")))},
          fields.integer(*type.find_integer("dst_root")),
          std::string(fields.text(*type.find_text("dst_path")))};
}

// The tracepoint does not say whether the whole process moved, so /proc is asked about the other threads.
void TaskCgroups::on_move(const Move& move) {
  const Pid pid = table_.task_at(move.time, Pid::unknown, move.tid).pid;
  if (pid == Pid::unknown) return;
  const auto texts = std::make_shared<std::map<Tid, std::string>>();
  const auto read = [texts, pid, moved = move.tid] {
    for (const Tid tid : raw(moved) == raw(pid) ? list_threads(pid) : std::vector{moved})
      (*texts)[tid] = read_cgroups(pid, tid);
  };
  std::map<Tid, std::string> found =
      run_errand(read, skip_proc_until_) ? std::move(*texts) : std::map<Tid, std::string>();
  // By now the task may have moved again or exited, so the tracepoint's path is the better source.
  if (sees_whole_paths_) {
    const std::string latest = found[move.tid], text = with_cgroup(latest, move.hierarchy, move.path);
    for (auto& [tid, own_text] : found) {
      if (own_text == latest) own_text = text;
    }
  }
  for (const auto& [tid, text] : found) place(move.time, tid, text);
}

void TaskCgroups::on_exec(Time time, Pid pid, Tid tid) {
  const auto text = std::make_shared<std::string>();
  if (run_errand([text, pid, tid] { *text = read_cgroups(pid, tid); }, skip_proc_until_))
    place(time, tid, *text);
}

}  // namespace kreel::recorder
