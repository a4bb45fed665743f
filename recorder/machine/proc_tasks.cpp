#include "recorder/machine/proc_tasks.h"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>

#include "format/base/file.h"
#include "format/base/strings.h"
#include "format/model/thread_notes.h"
#include "recorder/machine/clock.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/machine/task_stat.h"

namespace kreel::recorder {
namespace {

template <typename Id>
std::vector<Id> list_ids(const std::string& folder) {
  std::vector<Id> ids;
  for (const std::string& name : list_folder(folder)) {
    if (const auto id = to_integer<int32_t>(name)) ids.push_back(Id{*id});
  }
  return ids;
}

int priority_of(const TaskStat& stat) {
  constexpr uint64_t kDeadline = 6;  // SCHED_DEADLINE
  const uint64_t policy = stat[StatField::policy];
  if (policy == SCHED_FIFO || policy == SCHED_RR)
    return thread_notes::kLeastRealTime - static_cast<int>(stat[StatField::real_time_priority]);
  if (policy == SCHED_IDLE) return thread_notes::kLowestPriority;
  return policy == kDeadline ? 0
                             : thread_notes::kLeastRealTime + 1 + static_cast<int>(stat[StatField::priority]);
}

// The first word after `key` in a `status` file. A task's name cannot fake a key: its newlines are escaped.
std::string_view status_value(std::string_view status, std::string_view key) {
  const size_t place = status.find(fmt::format("\n{}:", key));
  if (place == std::string_view::npos) return {};
  status.remove_prefix(place + key.size() + 2);
  return take_word(status);
}

uint64_t switches_in(std::string_view status) {
  return to_integer<uint64_t>(status_value(status, "voluntary_ctxt_switches")).value_or(0) +
         to_integer<uint64_t>(status_value(status, "nonvoluntary_ctxt_switches")).value_or(0);
}

}  // namespace

std::string thread_file(Pid pid, Tid tid, std::string_view name) {
  return fmt::format("/proc/{}/task/{}/{}", raw(pid), raw(tid), name);
}

std::vector<Pid> list_processes(const std::string& root) { return list_ids<Pid>(root + "/proc"); }

std::vector<Tid> list_threads(Pid pid) { return list_ids<Tid>(fmt::format("/proc/{}/task", raw(pid))); }

std::optional<Pid> process_of(Tid tid) {
  const std::string status = try_read_file(fmt::format("/proc/{}/status", raw(tid))).value_or("");
  const auto pid = to_integer<int32_t>(status_value(status, "Tgid"));
  return pid ? std::optional(Pid{*pid}) : std::nullopt;
}

std::optional<Tid> find_thread_by_own_id(Pid pid, Tid own_id) {
  constexpr size_t kMostThreads = 256;
  // The line has the thread's id in each namespace, the innermost last.
  const auto own_id_of = [pid](Tid tid) {
    int32_t id = 0;
    read_lines_while(thread_file(pid, tid, "status"), [&](std::string_view line) {
      if (take_word(line) != "NSpid:") return true;
      while (const auto next = to_integer<int32_t>(take_word(line))) id = *next;
      return false;
    });
    return Tid{id};
  };
  if (raw(own_id) <= 0) return std::nullopt;
  if (own_id_of(own_id) == own_id) return own_id;
  if (raw(own_id_of(Tid{raw(pid)})) == raw(pid)) return std::nullopt;
  std::vector<Tid> threads = list_threads(pid);
  threads.resize(std::min(threads.size(), kMostThreads));
  const auto found = std::ranges::find(threads, own_id, own_id_of);
  return found != threads.end() ? std::optional(*found) : std::nullopt;
}

std::optional<ThreadStatus> read_thread(Pid pid, Tid tid) {
  constexpr uint64_t kWorkqueueWorker = 0x20;  // PF_WQ_WORKER
  const Time time = now();
  const TaskStat stat(thread_file(pid, tid, "stat"));
  if (!stat.exists()) return std::nullopt;
  std::string_view name = stat.name();
  // /proc adds what a worker is doing to its name: "kworker/0:1-events". Tracepoints do not.
  if ((stat[StatField::flags] & kWorkqueueWorker) != 0)
    name = name.substr(0, name.find_first_of("-+", name.find(':')));
  // A program's stack starts near the top of its address space.
  const uint64_t stack = stat[StatField::stack_start];
  return ThreadStatus{time,
                      pid,
                      tid,
                      Pid{static_cast<int32_t>(stat[StatField::parent])},
                      Comm(name),
                      stat.state(),
                      /*is_32_bit=*/stack > 1 && stack <= UINT32_MAX,
                      priority_of(stat),
                      Cpu{static_cast<uint32_t>(stat[StatField::processor])}};
}

bool is_frozen(Pid pid, Tid tid) {
  std::string cgroup;
  // "7:freezer:/docker/1a2b"
  for_each_line(thread_file(pid, tid, "cgroup"), [&](std::string_view line) {
    const size_t first = line.find(':'), second = line.find(':', first + 1);
    if (second == std::string_view::npos) return;
    if (std::ranges::count(split(line.substr(first + 1, second - first - 1), ','), "freezer") > 0)
      cgroup = trim(line.substr(second + 1));
  });
  if (cgroup.size() <= 1) return false;
  return std::ranges::any_of(find_mounts("cgroup", "freezer"), [&](const std::string& root) {
    return read_value(root + cgroup + "/freezer.state") == "FROZEN";
  });
}

std::vector<std::string> read_kernel_stack(Pid pid, Tid tid) {
  std::vector<std::string> frames;
  for_each_line(thread_file(pid, tid, "stack"), [&](std::string_view line) {
    take_word(line);
    frames.emplace_back(trim(line));
  });
  return frames;
}

std::optional<uint64_t> count_switches(Pid pid, Tid tid) {
  const std::optional<std::string> status = try_read_file(thread_file(pid, tid, "status"));
  return status ? std::optional(switches_in(*status)) : std::nullopt;
}

std::optional<ThreadStatus> read_thread_in_full(Pid pid, Tid tid) {
  auto thread = read_thread(pid, tid);
  const std::string status = try_read_file(thread_file(pid, tid, "status")).value_or("");
  const std::string_view state = status_value(status, "State");
  if (!thread || state.empty()) return std::nullopt;
  thread->state = state.front();
  thread->switches = switches_in(status);
  if (thread->state == 'D' && is_frozen(pid, tid)) thread->state = 'T';
  if (thread->state != 'D') return thread;
  thread->stack = read_kernel_stack(pid, tid);
  // If the thread ran meanwhile, the stack may belong to a different sleep.
  if (count_switches(pid, tid) != thread->switches) thread->stack.clear();
  return thread;
}

}  // namespace kreel::recorder
