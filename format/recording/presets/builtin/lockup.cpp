// This preset should be cheap enough to leave on. It normally does not record sched_switch, even with a
// filter, because a filtered tracepoint still costs time at every context switch. The exception is when
// timer_filter() fails, as when the kernel hides its addresses: plan() then records a filtered sched_switch.
#include <fmt/core.h>

#include "format/recording/presets/preset.h"
#include "format/system/kernel/common_flags.h"

namespace kreel {
namespace {

// At 37 Hz, 300 ms with interrupts off is measured to within 10%, and samples do not align with the tick.
constexpr uint64_t kFrequency = 37;

// A filter that passes the watchdog's timer, and each cpu-clock sample's timer if need_resched is set or
// softirqs are off.
std::optional<std::string> timer_filter(Machine& machine) {
  const auto sampler = machine.symbol_address("perf_swevent_hrtimer");
  if (!sampler || !machine.has_event("timer:hrtimer_expire_entry")) return std::nullopt;
  // Skip the idle task, which delays no other task unless a softirq is running in its context.
  std::string filter =
      fmt::format("(function == {:#x} && common_flags & {} && (common_pid != 0 || common_flags & {}))",
                  *sampler, common_flags::kNeedResched | common_flags::kSoftIrqsOff, common_flags::kSoftIrq);
  if (const auto watchdog = machine.symbol_address("watchdog_timer_fn"))
    filter += fmt::format(" || function == {:#x}", *watchdog);
  return filter;
}

class LockupPreset final : public Preset {
 public:
  PresetPlan plan(Machine& machine) const override {
    PresetPlan plan{.task_states = true};
    const auto add = [&](std::string selector) {
      plan.events.push_back({std::move(selector), machine.has_target()});
    };
    add(fmt::format("cpu-clock//stack/freq={}/", machine.frequency().value_or(kFrequency)));
    // Use a fixed period: the kernel adjusts a frequency on the tick, which stops while interrupts are off.
    if (machine.has_hardware_counters()) add("cycles:k//stack/period=100000000/");
    if (const auto filter = timer_filter(machine)) {
      add(fmt::format("timer:hrtimer_expire_entry/{}/", *filter));
      plan.settings.set("lockup.need_resched", "1");
    } else if (machine.has_event("sched:sched_waking")) {
      const std::string thread = machine.kernel_version() < KernelVersion{4, 19} ? "watchdog" : "migration";
      add(fmt::format(R"(sched:sched_waking/comm ~ "{}/*"/)", thread));
      add(fmt::format(R"(sched:sched_switch/next_comm ~ "{0}/*" || prev_comm ~ "{0}/*"/)", thread));
    }
    if (machine.has_event("printk:console")) plan.widen("printk:console");
    return plan;
  }
};

}  // namespace

void add_lockup_preset(std::vector<PresetEntry>& all) {
  all.push_back({"lockup",
                 "Stack samples at 37 Hz, the watchdog, blocked tasks and kernel messages, for lockup",
                 std::make_unique<LockupPreset>()});
}

}  // namespace kreel
