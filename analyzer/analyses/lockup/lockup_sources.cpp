#include "analyzer/analyses/lockup/lockup_sources.h"

#include <algorithm>

#include "analyzer/replay/bare_metal.h"
#include "analyzer/replay/partial_recording.h"
#include "format/base/contains.h"
#include "format/base/limits.h"
#include "format/base/strings.h"
#include "format/recording/selectors/bpf_filter.h"

namespace kreel::analyzer {
namespace {

std::optional<uint32_t> positive(const Properties& properties, std::string_view name) {
  const auto number = to_integer<uint32_t>(properties.get(name).value_or(""));
  return number == 0U ? std::nullopt : number;
}

bool samples_every_mode(const EventType& clock) {
  const std::string_view name = std::string_view(clock.selector).substr(0, clock.selector.find('/'));
  const bool skips_idle = contains(name, 'I');
  return !skips_idle && !clock.attributes.has("exclude-user") && !clock.attributes.has("exclude-kernel");
}

bool shows_watchdog_thread(const EventType& type) {
  return type.filter.empty() || contains(type.filter, "migration/") || contains(type.filter, "watchdog/");
}

bool is_cycles(const EventType& type) {
  return type.source == EventSource::hardware && type.name.ends_with("cycles") &&
         !type.attributes.has("exclude-kernel");
}

}  // namespace

LockupSources::LockupSources(const TraceInfo& info) {
  for (const EventType& type : info.types) {
    if (type.name == "printk:console" && type.find_text("msg") != nullptr) console.push_back(&type);
    // Missing events indicate a lockup, so skip any type whose events a target or a BPF filter could drop.
    if (!info.sees_all_tasks(type) || is_bpf_filtered(type)) continue;
    if (type.name == "cpu-clock" && samples_every_mode(type)) {
      const auto period = clock_period_of(type);
      if (!period || (clock != nullptr && clock_period <= *period)) continue;
      clock = &type;
      clock_period = *period;
    } else if (is_cycles(type)) {
      nmis.push_back(&type);
    } else if (type.name == "timer:hrtimer_expire_entry" && type.find_integer("function") != nullptr) {
      timers.push_back(&type);
      sees_need_resched |= type.filter.empty() || info.settings.has("lockup.need_resched");
    } else if (type.name == "sched:sched_switch" && shows_watchdog_thread(type)) {
      switches.push_back(&type);
      sees_every_switch |= type.filter.empty();
    } else if (type.name == "sched:sched_waking" || type.name == "sched:sched_wakeup") {
      if (shows_watchdog_thread(type) && type.find_text("comm") != nullptr) wakeups.push_back(&type);
    }
  }
  sees_need_resched &= clock != nullptr;

  has_task_states =
      std::ranges::any_of(info.presets, [](auto& name) { return name == "lockup" || name == "sched"; });

  const Properties& settings = info.settings;
  // A kernel built without the detector lacks kernel.watchdog. An imported trace has no settings at all.
  const bool has_detector = settings.has("kernel.watchdog") || !settings.has("kernel.perf_event_max_stack");
  watchdog_on = has_detector && settings.get("kernel.watchdog") != "0" &&
                settings.get("kernel.soft_watchdog") != "0" && settings.get("kernel.watchdog_thresh") != "0";
  if (const auto seconds = positive(settings, "kernel.watchdog_thresh"))
    watchdog_thresh = std::chrono::seconds(std::min(*seconds, 60U));
  if (const auto seconds = positive(settings, "kernel.hung_task_timeout_secs"))
    hung_task_timeout = std::chrono::seconds(*seconds);
  is_bare_metal = analyzer::is_bare_metal(info);
}

std::optional<Cpu> watchdog_thread_cpu(std::string_view comm) {
  // This runs for every wakeup, and nearly all names fail at their first letter.
  if (!comm.starts_with('m') && !comm.starts_with('w')) return std::nullopt;
  if (!comm.starts_with("migration/") && !comm.starts_with("watchdog/")) return std::nullopt;
  const auto number = to_integer<uint32_t>(comm.substr(comm.find('/') + 1));
  return number && *number < limits::kCpus ? std::optional(Cpu{*number}) : std::nullopt;
}

}  // namespace kreel::analyzer
