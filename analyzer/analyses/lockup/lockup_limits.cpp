#include "analyzer/analyses/lockup/lockup_limits.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/error.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

std::vector<Cpu> cpus_without_watchdog(const TraceInfo& info) {
  std::vector<Cpu> cpus;
  const auto mask = info.settings.get("kernel.watchdog_cpumask");
  if (!mask) return cpus;
  try {
    const std::vector<Cpu> watched = parse_cpu_list(*mask);
    std::ranges::set_difference(info.cpus, watched, std::back_inserter(cpus));
  } catch (const UsageError&) {
    cpus = info.cpus;  // the mask is empty
  }
  return cpus;
}

void add_interrupt_limits(const TraceInfo& info, const LockupDetector& detector, Warnings& warnings) {
  const LockupSources& sources = detector.sources();
  if (!sources.can_see_silent_cpus()) {
    warnings.push_back({WarningCode::missing_events,
                        "without cpu-clock samples of all tasks, hard lockups and periods with interrupts "
                        "off cannot be seen; record with --preset lockup"});
    return;
  }
  if (sources.clock == nullptr) {
    warnings.push_back(
        {WarningCode::missing_events,
         fmt::format("without cpu-clock samples of all tasks, a lockup is seen only once the watchdog's "
                     "timer is due, up to {} after it starts; record with --preset lockup",
                     format_duration(sources.watchdog_period()))});
    return;
  }
  if (detector.thresholds().irq_off < sources.clock_period) {
    warnings.push_back(
        {WarningCode::partial_recording,
         fmt::format("the threshold of {} is below the sampling period of {}, so most periods that short are "
                     "missed; record with a higher -F",
                     format_duration(detector.thresholds().irq_off), format_duration(sources.clock_period))});
  }
  std::vector<Cpu> unseen;
  std::ranges::copy_if(info.cpus, std::back_inserter(unseen),
                       [&](Cpu cpu) { return !info.sees_cpu(*sources.clock, cpu); });
  if (!unseen.empty())
    warnings.push_back({WarningCode::partial_recording,
                        "nothing is known of CPU " + format_cpu_list(unseen) + ", which was not recorded"});
}

void add_soft_limits(const TraceInfo& info, const LockupSources& sources, Warnings& warnings) {
  if (!sources.can_see_soft_lockups()) {
    warnings.push_back(
        {WarningCode::missing_events,
         fmt::format("{}, so a soft lockup cannot be told from a CPU that is busy in the kernel; record with "
                     "--preset lockup",
                     sources.watchdog_on
                         ? "neither the watchdog's thread nor need_resched was recorded"
                         : "the kernel's watchdog was off or absent, and need_resched was not recorded")});
    return;
  }
  const std::vector<Cpu> unwatched = sources.watchdog_on ? cpus_without_watchdog(info) : info.cpus;
  if (unwatched.empty()) return;
  warnings.push_back(
      {WarningCode::missing_events,
       fmt::format("the kernel's watchdog was off{}, so {}",
                   sources.watchdog_on ? " on CPU " + format_cpu_list(unwatched) : " or absent",
                   sources.sees_need_resched
                       ? "a spin with preemption off is seen only if something else waited for that CPU"
                       : "soft lockups cannot be seen there")});
}

void add_task_limits(const LockupDetector& detector, Warnings& warnings) {
  const LockupSources& sources = detector.sources();
  if (sources.sees_every_switch) {
    if (!sources.has_task_states)
      warnings.push_back(
          {WarningCode::missing_events,
           "a task that was blocked throughout the trace cannot be seen; record with --preset lockup"});
    return;
  }
  if (!sources.has_task_states) {
    warnings.push_back({WarningCode::missing_events,
                        "without task states, hung tasks cannot be seen; record with --preset lockup"});
  } else if (!detector.thresholds().are_defaults) {
    warnings.push_back({WarningCode::partial_recording,
                        "blocked tasks were only sampled, so short sleeps in state D are missed; to time "
                        "every sleep, record with --preset lockup,sched"});
  }
}

}  // namespace

Warnings lockup_limits(const TraceInfo& info, const LockupDetector& detector, const LockupResults& results,
                       LockupDetector::Watch watch) {
  Warnings warnings;
  add_interrupt_limits(info, detector, warnings);
  if (watch == LockupDetector::Watch::everything) {
    add_soft_limits(info, detector.sources(), warnings);
    add_task_limits(detector, warnings);
  }
  if (results.longest_pause >=
          std::max<Duration>(detector.thresholds().irq_off, std::chrono::milliseconds(50)) &&
      !detector.sources().is_bare_metal) {
    warnings.push_back(
        {WarningCode::uncertain,
         "CPUs were paused for up to " + format_duration(results.longest_pause) +
             ", probably by the hypervisor, so a shorter time with interrupts off would not stand out"});
  }
  if (results.dropped > 0)
    warnings.push_back(
        {WarningCode::list_cut, format_count(results.dropped, "shorter lockup") + " left out; raise --than"});
  return warnings;
}

}  // namespace kreel::analyzer
