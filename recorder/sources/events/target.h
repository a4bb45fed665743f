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

// Whose events are recorded.
struct Target {
  Scope scope;
  UniqueFd cgroup;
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
  // Those that exist now, sorted.
  std::vector<Thread> threads() const;
  // Calls `open` with them. A thread that starts meanwhile may inherit all of the new events, some or none,
  // and nothing says which, so then it calls again: `open` must first close what it opened before.
  // Returns false if some may have been missed.
  bool attach(const std::function<void(std::span<const Thread>)>& open) const;
};

}  // namespace kreel::recorder
