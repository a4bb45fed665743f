// Where something went, by stack: CPU time, time off a CPU, leaked bytes, or any event.
//
//   const auto profiler = make_profiler(replay, {.kind = ProfileKind::off_cpu});
//   replay.run();
//   const Profile profile = profiler->profile();
#pragma once

#include <optional>

#include "analyzer/analyses/common/grouping.h"
#include "analyzer/models/heap/leak_tracker.h"
#include "analyzer/models/scheduler/task_state.h"
#include "analyzer/results/profile.h"

namespace kreel::analyzer {

enum class ProfileKind : uint8_t { on_cpu, off_cpu, leaks, events };

struct ProfileOptions {
  ProfileKind kind = ProfileKind::on_cpu;
  Grouping grouping = Grouping::none;  // gives each stack an outermost label
  // Leave out the frames of that mode, and the CPU samples that were taken in it.
  bool exclude_user = false;
  bool exclude_kernel = false;

  // On-CPU.
  bool includes_idle = false;
  std::optional<double> busier_than;  // percent: only the seconds in which the sample's CPU was this busy
  // Off-CPU. Empty: all but I.
  std::vector<TaskState> states;
  // Leaks.
  LeakOptions leaks;
  bool includes_uncertain = false;
  // Events.
  std::vector<std::string> selectors;
  std::string weight_field;  // empty: each counts 1
};

class Profiler {
 public:
  virtual ~Profiler() = default;

  // Of what the replay's selection holds, as far as it has got.
  virtual Profile profile() = 0;
  // Forgets what has been counted. Leaks are a state, and stay.
  virtual void clear() = 0;
};

// The type whose samples stand for CPU time; null if there is none.
const EventType* find_cpu_samples(const TraceInfo& info);

// Subscribes. Throws MissingEvents, or UsageError.
std::unique_ptr<Profiler> make_profiler(Replay& replay, const ProfileOptions& options);

}  // namespace kreel::analyzer
