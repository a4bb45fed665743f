#pragma once

#include "analyzer/results/call_stack.h"
#include "format/base/ids.h"
#include "format/base/time.h"
#include "format/model/task.h"

namespace kreel::analyzer {

enum class FindingKind : uint8_t {
  soft_lockup,
  hard_lockup,
  irq_off,
  hung_task,
  kernel_message,
  slow_interrupt,
  slow_disk,
  blocked_task,
  cpu_wait,
  leak,
  growing_cache,
  growing_memory,
  out_of_memory,
  cpu_quota,
  noisy_neighbour,
  real_time,
  cpu_shortage,
  fork_storm,
  interrupt_storm,
  steal,
  softirqs_off,
  reclaim,
  compaction,
  memory_limit,
  thrashing,
  stuck_disk,
  dirty_throttling,
  journal,
  io_limit,
  frozen_file_system,
  kernel_lock,
  deadlock,
  user_lock,
  file_lock,
  listen_overflow,
  retransmits,
  packet_drops,
  lost_events,
  damage,
  unfinished,
};

enum class Severity : uint8_t { notice, warning, critical };

// The names in JSON, which scripts rely on: "soft-lockup", "critical".
std::string_view to_string(FindingKind kind);
std::string_view to_string(Severity severity);

// Throws UsageError.
Severity parse_severity(std::string_view text);

// "dd (4211)", as findings and alerts name a task.
std::string name_and_tid(const Task& task);

// Something wrong that the trace proves, for `diagnose` to rank among those of other analyses.
struct Finding {
  FindingKind kind{};
  Severity severity = Severity::warning;
  double weight = 0;    // ranks findings of one severity: roughly, seconds of harm
  std::string summary;  // one sentence, in plain words
  Time start{};
  Time end{};
  Cpu cpu = Cpu::none;
  Tid tid = Tid::unknown;
  std::vector<std::string> evidence;
  CallStack stack;
  std::vector<std::string> command;  // the command that shows more, without "kreel" and the file
  std::string advice;                // the next step, as a sentence; may be empty

  // These let `diagnose` list one incident as one finding.
  std::string resource;           // findings of one kind about the same disk, lock or cgroup are one
  std::vector<Tid> victims;       // whose other findings at that time it explains
  Tid blocker = Tid::unknown;     // whose findings at that time explain it
  bool may_be_other_cpu = false;  // a wait ended on `cpu`, but may have been for another CPU

  // The function, program or port that causes it, if neither its stack nor `resource` says so. `kreel fleet`
  // groups by it.
  std::string origin;
};

}  // namespace kreel::analyzer
