// What a trace offers for finding lockups: its events, and the settings of the kernel's own detectors.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/model/trace_info.h"

namespace kreel::analyzer {

struct LockupSources {
  explicit LockupSources(const TraceInfo& info);

  // cpu-clock samples that never stop on a healthy CPU: of every task, in every mode, idle included.
  const EventType* clock = nullptr;
  Duration clock_period{};
  // Samples that arrive with interrupts off.
  std::vector<const EventType*> nmis;
  // timer:hrtimer_expire_entry. If it includes cpu-clock's own timer, its flags show need_resched.
  std::vector<const EventType*> timers;
  bool sees_need_resched = false;
  // Switch and wakeup events whose filters pass at least the watchdog's thread.
  std::vector<const EventType*> switches;
  std::vector<const EventType*> wakeups;
  bool sees_every_switch = false;
  std::vector<const EventType*> console;
  bool has_task_states = false;

  bool watchdog_on = true;
  Duration watchdog_thresh = std::chrono::seconds(10);
  Duration hung_task_timeout = std::chrono::seconds(120);
  // True if the machine is known not to be virtual, so that no host can pause its CPUs.
  bool is_bare_metal = false;

  Duration watchdog_period() const { return watchdog_thresh * 2 / 5; }
  bool sees_watchdog_thread() const { return !switches.empty() && (!wakeups.empty() || !timers.empty()); }
  bool can_see_soft_lockups() const { return sees_need_resched || (watchdog_on && sees_watchdog_thread()); }
  bool can_see_silent_cpus() const { return clock != nullptr || (watchdog_on && !timers.empty()); }
  // The interval of the heartbeat: the timer event that a healthy CPU produces regularly.
  Duration heartbeat_period() const { return clock != nullptr ? clock_period : watchdog_period(); }
};

// If `comm` names a thread that the kernel's watchdog uses, such as "migration/3", returns its CPU.
std::optional<Cpu> watchdog_thread_cpu(std::string_view comm);

}  // namespace kreel::analyzer
