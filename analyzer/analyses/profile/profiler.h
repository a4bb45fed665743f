// Adds up a quantity by stack trace: CPU time, off-CPU time, leaked bytes, or any event.
//
//   const auto profiler = make_profiler(replay, {.kind = ProfileKind::off_cpu});
//   replay.run();
//   const Profile profile = profiler->profile();
#pragma once

#include <optional>

#include "analyzer/analyses/common/grouping.h"
#include "analyzer/models/heap/leak_tracker.h"
#include "analyzer/models/scheduler/task_state.h"
#include "analyzer/replay/partial_recording.h"
#include "analyzer/results/profile.h"

namespace kreel::analyzer {

// `running` is the time on a CPU that the scheduler's events give, divided among stacks by the CPU samples.
enum class ProfileKind : uint8_t { on_cpu, off_cpu, leaks, events, wall, running };

struct ProfileOptions {
  ProfileKind kind = ProfileKind::on_cpu;
  Grouping grouping = Grouping::none;  // gives each stack an outermost label
  // Leave out the frames of that mode, and the CPU samples that were taken in it.
  bool exclude_user = false;
  bool exclude_kernel = false;

  // Leave out the functions that only put a task to sleep, so that the innermost is the one that waited.
  bool hides_waiting = false;

  // On-CPU.
  bool includes_idle = false;
  std::optional<double> busier_than;  // percent: only the seconds in which the sample's CPU was this busy
  // Off-CPU. If empty, all states except I count.
  std::vector<TaskState> states;
  // Leaks.
  LeakOptions leaks;
  bool includes_uncertain = false;
  // Events.
  std::vector<std::string> selectors;
  std::string weight_field;  // if empty, each event counts as 1
};

class Profiler {
 public:
  virtual ~Profiler() = default;

  // The profile of the selected events that have been replayed so far.
  virtual Profile profile() = 0;
  // Forgets what has been counted. Leaks are not cleared, because the memory is still allocated.
  virtual void clear() = 0;
};

// The profiler subscribes to `replay`. Throws MissingEvents or UsageError.
std::unique_ptr<Profiler> make_profiler(Replay& replay, const ProfileOptions& options);

}  // namespace kreel::analyzer
