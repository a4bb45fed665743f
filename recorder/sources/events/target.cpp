#include "recorder/sources/events/target.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "format/base/error.h"
#include "format/base/sort_unique.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/model/shortfall_settings.h"
#include "recorder/log/messages.h"
#include "recorder/machine/host.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/machine/proc_tasks.h"

namespace kreel::recorder {
namespace {

void open_cgroup(Target& target) {
  const std::string& name = target.scope.cgroup;
  std::vector<std::string> roots = find_mounts("cgroup", "perf_event");
  if (roots.empty()) roots = find_mounts("cgroup2");
  if (roots.empty()) throw Error("-G needs cgroup2, or the perf_event controller, to be mounted");
  const std::string path = name.starts_with(roots.front()) ? name : roots.front() + "/" + name;
  target.cgroup.reset(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!target.cgroup) throw SystemError(fmt::format("cannot open the cgroup '{}' at {}", name, path));
  for (const std::string_view part : split(std::string_view(path).substr(roots.front().size()), '/')) {
    if (!part.empty() && part != ".") target.cgroup_path += fmt::format("/{}", part);
  }
  if (target.cgroup_path.empty()) target.cgroup_path = "/";
}

Pid require_process(Tid tid, std::string_view noun) {
  if (!proc_shows_our_pids()) {
    throw Error("-p and -t need the /proc of this pid namespace; mount it with 'mount -t proc proc /proc'");
  }
  const auto pid = process_of(tid);
  if (!pid) throw Error(fmt::format("there is no {} {}", noun, raw(tid)));
  if (*pid == Pid{getpid()}) throw UsageError("the recorder cannot record itself");
  return *pid;
}

}  // namespace

void TargetOptions::declare(Options& options) {
  options.flag("-a,--all-cpus", "Every task on every CPU (the default without a command)", all);
  options.value("-C,--cpu", "CPUS", "Only these CPUs, such as 0-3,8", [this](std::string_view text) {
    for (const Cpu cpu : parse_cpu_list(text)) scope.cpus.push_back(cpu);
  });
  options.value("-p,--pid", "PID[,PID]", "These processes, with their threads and later children",
                [this](std::string_view text) {
                  for (const Pid pid : parse_pid_list(text)) scope.pids.push_back(pid);
                });
  options.value("-t,--tid", "TID[,TID]", "Only these threads", [this](std::string_view text) {
    for (const Pid id : parse_pid_list(text)) scope.tids.push_back(Tid{raw(id)});
  });
  options.value("-G,--cgroup", "CGROUP", "The tasks of this cgroup and of those below it",
                [this](std::string_view name) {
                  if (!scope.cgroup.empty())
                    throw UsageError("give one cgroup; those below it are recorded too");
                  scope.cgroup = name;
                });
}

Target Target::resolve(const TargetOptions& options, std::optional<Pid> command) {
  Target target{.scope = options.scope};
  Scope& scope = target.scope;
  if (command && !options.is_given()) return {.scope = {.pids = {*command}}, .is_command = true};
  if (target.follows_threads() && !scope.cgroup.empty()) throw UsageError("-G cannot be used with -p or -t");
  if (target.follows_threads() && options.all) warn("-p and -t override -a");
  for (Pid& pid : scope.pids) pid = require_process(Tid{raw(pid)}, "process");
  for (const Tid tid : scope.tids) require_process(tid, "thread");
  sort_unique(scope.pids);
  sort_unique(scope.tids);
  sort_unique(scope.cpus);
  const std::vector<Cpu> online = online_cpus(), present = present_cpus();
  const auto is_online = [&](Cpu cpu) { return std::ranges::binary_search(online, cpu); };
  if (!std::ranges::includes(present, scope.cpus) ||
      (!scope.cpus.empty() && std::ranges::none_of(scope.cpus, is_online))) {
    throw UsageError(
        fmt::format("-C {}: the CPUs online are {}", format_cpu_list(scope.cpus), format_cpu_list(online)));
  }
  if (!scope.cgroup.empty()) open_cgroup(target);
  return target;
}

bool Target::includes(Cpu cpu) const {
  return scope.cpus.empty() || std::ranges::binary_search(scope.cpus, cpu);
}

std::vector<Pid> Target::processes() const {
  std::vector<Pid> pids = scope.pids;
  for (const Tid tid : scope.tids) {
    if (const auto pid = process_of(tid)) pids.push_back(*pid);
  }
  sort_unique(pids);
  return pids;
}

std::vector<Target::Thread> Target::threads() const {
  if (is_command) return {{Tid{raw(scope.pids.front())}, true}};
  std::vector<Thread> threads;
  for (const Pid pid : scope.pids) {
    for (const Tid tid : list_threads(pid)) threads.push_back({tid, true});
  }
  for (const Tid tid : scope.tids) {
    if (std::ranges::count(threads, tid, &Thread::tid) == 0) threads.push_back({tid, false});
  }
  sort_unique(threads);
  return threads;
}

bool Target::attach(const std::function<void(std::span<const Thread>)>& open) const {
  constexpr int kAttempts = 4;
  std::vector<Thread> found = threads();
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    open(found);
    const std::vector<Thread> before = std::exchange(found, threads());
    if (std::ranges::includes(before, found)) return true;
  }
  warn(shortfall::kThreads.warning);
  return false;
}

}  // namespace kreel::recorder
