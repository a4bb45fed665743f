#pragma once

#include "recorder/control/control_server.h"
#include "recorder/machine/kernel_symbols.h"
#include "recorder/session/command.h"
#include "recorder/session/memory_plan.h"
#include "recorder/session/options.h"
#include "recorder/sources/events/event_set.h"
#include "recorder/sources/extension.h"
#include "recorder/threads/cpu_guard.h"
#include "recorder/threads/signals.h"
#include "recorder/threads/team.h"
#include "recorder/threads/worker.h"

namespace kreel::recorder {

// All that a recording needs, made ready with nothing yet enabled, run or replaced. The members are made in
// this order, and a failure at any point undoes those before it.
class Setup {
 public:
  explicit Setup(RecorderOptions& options);

  // The processes whose tasks are watched; empty for all.
  std::vector<Pid> watched_processes() const;
  bool needs_mappings() const;
  bool needs_user_symbols() const;
  TraceInfo describe() const;
  void join_workers();

  RecorderOptions& options;
  // First, as a FIFO waits for its reader and Ctrl-C must still work. Null with --flight.
  std::unique_ptr<Output> output;
  Signals signals;
  std::unique_ptr<Command> command;
  std::optional<ControlServer> control;
  Target target;
  Tracefs tracefs;
  KernelSymbols symbols{{}};
  PresetPlan presets;
  Probes probes{tracefs};
  std::vector<PlannedEvent> events;

  CpuGuard guard;
  Inbox inbox;
  Worker output_worker{inbox};
  Worker kernel_worker{inbox};  // for what waits for a CPU
  Worker proc_worker{inbox};    // for what waits for a task
  Team team;                    // for draining and compressing
  std::vector<std::unique_ptr<Extension>> extensions;

  MemoryRequest memory_request;
  MemoryPlan memory;
  std::vector<CpuRings> rings;
  std::optional<EventSet> event_set;

 private:
  void choose_events();
  void load_symbols();
  void make_extensions();
  void share_memory();
  void make_rings();
};

}  // namespace kreel::recorder
