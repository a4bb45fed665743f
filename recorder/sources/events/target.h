#pragma once

#include "format/base/file.h"
#include "format/base/options.h"
#include "format/model/trace_info.h"

namespace kreel::recorder {

struct TargetOptions {
  bool all = false;
  Scope scope;

  void declare(Options& options);
  // If not, a command is the target, or else the whole machine.
  bool is_given() const { return all || scope != Scope{}; }
};

// The tasks, CPUs or cgroup to record.
struct Target {
  Scope scope;
  UniqueFd cgroup;
  std::string cgroup_path;  // from the root of its hierarchy
  bool is_command = false;  // scope.pids is a child of ours that has yet to run exec

  // Checks that what the options name exists.
  static Target resolve(const TargetOptions& options, std::optional<Pid> command);

  // Whether events are tied to threads, and not to CPUs.
  bool follows_threads() const { return !scope.pids.empty() || !scope.tids.empty(); }
  bool includes(Cpu cpu) const;
  // The processes that the followed threads belong to.
  std::vector<Pid> processes() const;

  struct Thread {
    Tid tid;
    bool inherit;  // by the threads and processes that it starts
    auto operator<=>(const Thread&) const = default;
  };
  // The followed threads that exist now, sorted.
  std::vector<Thread> threads() const;
  // Calls `open` with threads(). A thread that starts meanwhile may inherit all, some or none of the new
  // events, so `open` is then called again, and must first close what it opened before. Returns false if
  // threads may have been missed.
  bool attach(const std::function<void(std::span<const Thread>)>& open) const;
};

}  // namespace kreel::recorder
