#include "recorder/sources/system_counters/target_counters.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <set>

#include "recorder/machine/host.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/machine/proc_tasks.h"
#include "recorder/machine/task_stat.h"
#include "recorder/perf/ring.h"

namespace kreel::recorder {
namespace {

constexpr size_t kMostProcesses = 32'768;

struct Usage {
  uint64_t user_ns = 0;
  uint64_t system_ns = 0;
  uint64_t resident_bytes = 0;
  uint64_t processes = 0;
  uint64_t threads = 0;
  uint64_t omitted = 0;

  void add_time(uint64_t user_ticks, uint64_t system_ticks) {
    user_ns += ticks_to_ns(user_ticks);
    system_ns += ticks_to_ns(system_ticks);
  }
  void add_process(const TaskStat& stat) {
    resident_bytes += stat[StatField::resident_pages] * page_size();
    ++processes;
  }
};

uint64_t timeval_to_ns(timeval time) {
  return static_cast<uint64_t>(time.tv_sec * 1'000'000 + time.tv_usec) * 1000;
}

class TaskCounters {
 public:
  explicit TaskCounters(const Target& target) : scope_(target.scope), is_command_(target.is_command) {}

  void operator()(CounterValues& values) {
    Usage usage;
    // The command is the recorder's only child, and leaves /proc when it has been waited for.
    if (rusage reaped{}; is_command_ && getrusage(RUSAGE_CHILDREN, &reaped) == 0) {
      usage = {timeval_to_ns(reaped.ru_utime), timeval_to_ns(reaped.ru_stime)};
    }
    std::set<Pid> seen;
    add_families(usage, seen);
    add_threads(usage, seen);
    // An exited process's time leaves the sum unless a parent in the target reaps it, so keep the maximum.
    user_ns_ = std::max(user_ns_, usage.user_ns);
    system_ns_ = std::max(system_ns_, usage.system_ns);
    values.add("user_ns", user_ns_);
    values.add("system_ns", system_ns_);
    if (usage.resident_bytes == 0) return;
    values.add("resident_bytes", usage.resident_bytes);
    values.add("processes", usage.processes);
    values.add("threads", usage.threads);
    if (usage.omitted > 0) values.add("processes_omitted", usage.omitted);
  }

 private:
  // Parents are read before their children, so that a child that is reaped meanwhile never counts twice.
  void add_families(Usage& usage, std::set<Pid>& seen) const {
    std::vector<Pid> queue = scope_.pids;
    for (size_t next = 0; next < queue.size(); ++next) {
      const Pid pid = queue[next];
      if (!seen.insert(pid).second) continue;
      const TaskStat stat(fmt::format("/proc/{}/stat", raw(pid)));
      if (!stat.exists()) continue;
      usage.add_time(stat[StatField::user_time], stat[StatField::system_time]);
      usage.add_time(stat[StatField::reaped_user_time], stat[StatField::reaped_system_time]);
      usage.threads += stat[StatField::threads];
      usage.add_process(stat);
      for (const Tid tid : list_threads(pid)) {
        const std::string path = fmt::format("/proc/{}/task/{}/children", raw(pid), raw(tid));
        const std::string text = read_value(path).value_or("");
        for (std::string_view rest = text; !rest.empty();) {
          const Pid child{static_cast<int32_t>(proc_number(take_word(rest)))};
          queue.size() < kMostProcesses ? queue.push_back(child) : void(++usage.omitted);
        }
      }
    }
  }

  void add_threads(Usage& usage, const std::set<Pid>& whole) const {
    std::set<Pid> seen;
    for (const Tid tid : scope_.tids) {
      const auto pid = process_of(tid);
      if (!pid || whole.contains(*pid)) continue;
      const TaskStat stat(fmt::format("/proc/{}/task/{}/stat", raw(*pid), raw(tid)));
      usage.add_time(stat[StatField::user_time], stat[StatField::system_time]);
      ++usage.threads;
      if (seen.insert(*pid).second) usage.add_process(stat);
    }
  }

  Scope scope_;
  bool is_command_;
  uint64_t user_ns_ = 0;
  uint64_t system_ns_ = 0;
};

// cgroup v1 keeps these figures in other hierarchies, so there this adds nothing.
void read_cgroup(const std::shared_ptr<UniqueFd>& cgroup, CounterValues& values) {
  const std::string folder = fmt::format("/proc/self/fd/{}/", cgroup->get());
  for_each_line(folder + "cpu.stat", [&](std::string_view line) {
    const std::string_view key = take_word(line);
    if (key != "user_usec" && key != "system_usec" && key != "throttled_usec") return;
    values.add(fmt::format("{}_ns", key.substr(0, key.find('_'))), proc_number(take_word(line)) * 1000);
  });
  if (const auto bytes = read_value(folder + "memory.current"))
    values.add("charged_bytes", proc_number(*bytes));
  if (const auto threads = read_value(folder + "pids.current")) values.add("threads", proc_number(*threads));
}

}  // namespace

std::optional<CounterSource> target_counters(const Target& target) {
  if (target.cgroup) {
    // A descriptor of its own, as a read may outlast the recording.
    const auto cgroup = std::make_shared<UniqueFd>(fcntl(target.cgroup.get(), F_DUPFD_CLOEXEC, 0));
    return CounterSource{"target", std::bind_front(read_cgroup, cgroup)};
  }
  if (!target.follows_threads() || !proc_shows_our_pids()) return std::nullopt;
  return CounterSource{"target", TaskCounters(target)};
}

}  // namespace kreel::recorder
