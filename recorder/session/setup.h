#pragma once

#include "recorder/control/control_server.h"
#include "recorder/machine/host.h"
#include "recorder/machine/kernel_symbols.h"
#include "recorder/session/command.h"
#include "recorder/session/memory_plan.h"
#include "recorder/session/options.h"
#include "recorder/sources/allocations/allocation_follower.h"
#include "recorder/sources/cgroups/cgroup_counters.h"
#include "recorder/sources/events/event_cost.h"
#include "recorder/sources/events/event_set.h"
#include "recorder/sources/extension.h"
#include "recorder/sources/waits/long_waits.h"
#include "recorder/threads/cpu_guard.h"
#include "recorder/threads/signals.h"
#include "recorder/threads/team.h"
#include "recorder/threads/worker.h"

namespace kreel::recorder {

// Prepares all that a recording needs, without yet enabling an event, running the command or replacing a
// file. The members are constructed in this order, and a failure at any point undoes the earlier ones.
class Setup {
 public:
  explicit Setup(RecorderOptions& options);

  // The processes whose tasks are watched; empty for all.
  std::vector<Pid> watched_processes() const;
  bool needs_mappings() const;
  bool needs_user_symbols() const;
  bool has_events(EventUse use) const;
  // A share of one CPU for background reading: a fraction of the budget, or `otherwise` without one.
  Allowance share_of_budget(double fraction, double otherwise) const;
  TraceInfo describe() const;
  void join_workers();

  RecorderOptions& options;
  // Before `signals`: opening a FIFO waits for a reader, and Ctrl-C must work meanwhile. Null with --flight.
  std::unique_ptr<Output> output;
  const SwitchRate switch_rate;
  Signals signals;
  std::unique_ptr<Command> command;
  std::optional<ControlServer> control;
  Target target;
  Tracefs tracefs;
  KernelSymbols symbols{{.copy = "/run/kreel/.kallsyms"}};
  PresetPlan presets;
  Probes probes{tracefs};
  std::vector<PlannedEvent> events;
  std::optional<PlannedEvent> cgroup_moves;
  std::optional<double> budget;                  // in percent
  std::unique_ptr<LongWaits> long_waits;         // null if the recording lacks that level
  std::unique_ptr<AllocationFollower> follower;  // null if it follows no allocations
  const std::shared_ptr<Allowance::Pace> pace = std::make_shared<Allowance::Pace>(1);
  const double slowness = measure_slowness();
  size_t sampled_threads = 0;  // how many the WaitSampler may watch

  CpuGuard guard;
  Inbox inbox;
  Worker output_worker{inbox};
  Worker kernel_worker{inbox};  // for calls that can wait for a CPU
  Worker proc_worker{inbox};    // for reads of /proc, which can wait for a task
  Team team;                    // for draining and compressing
  std::vector<std::unique_ptr<Extension>> extensions;
  CounterRecorder* counters = nullptr;  // one of the extensions, or null
  std::shared_ptr<CgroupCounters> cgroup_counters;

  MemoryRequest memory_request;
  MemoryPlan memory;
  std::vector<CpuRings> rings;
  std::optional<EventSet> event_set;

 private:
  void choose_events();
  void plan_levels();
  std::shared_ptr<OwnPrograms> load_programs(ProgramChoice choice);
  bool prepare_following();
  void add_events(std::vector<PlannedEvent> more);
  void load_symbols();
  void add_counters();
  void make_extensions();
  void share_memory();
  void make_rings();
};

}  // namespace kreel::recorder
