#include "analyzer/lockup/kernel_frames.h"

#include <algorithm>
#include <array>

#include "format/events/glob.h"

namespace kreel {
namespace {

template <size_t N>
bool is_any(const NamedFrame& frame, const std::array<std::string_view, N>& patterns) {
  return std::ranges::any_of(patterns,
                             [&](std::string_view pattern) { return glob_matches(pattern, frame.name); });
}

template <size_t N>
bool passes_through(const CallStack& stack, const std::array<std::string_view, N>& patterns) {
  return std::ranges::any_of(
      stack, [&](const NamedFrame& frame) { return frame.in_kernel && is_any(frame, patterns); });
}

bool runs_softirqs(const NamedFrame& frame) {
  return is_any(frame,
                std::to_array<std::string_view>({"__do_softirq", "handle_softirqs*", "__softirqentry*"}));
}

bool is_machinery(const NamedFrame& frame) {
  static constexpr auto kPatterns = std::to_array<std::string_view>({"perf_trace_*",
                                                                     "__traceiter_*",
                                                                     "__switch_to*",
                                                                     "__schedule",
                                                                     "schedule",
                                                                     "schedule_*",
                                                                     "io_schedule*",
                                                                     "preempt_schedule*",
                                                                     "*wait_for_co*",
                                                                     "*mutex_lock*",
                                                                     "rwsem_down_*",
                                                                     "down_read*",
                                                                     "down_write*",
                                                                     "__down*",
                                                                     "down",
                                                                     "msleep*",
                                                                     "usleep_range*",
                                                                     "bit_wait*",
                                                                     "*wait_on_bit*",
                                                                     "_raw_*lock*",
                                                                     "*queued_*_slowpath",
                                                                     "delay_*",
                                                                     "__*delay",
                                                                     "__const_udelay",
                                                                     "ktime_get*",
                                                                     "read_tsc",
                                                                     "read_hpet",
                                                                     "*clock_read*",
                                                                     "kvm_clock_get_cycles",
                                                                     "try_to_wake_up",
                                                                     "ttwu_*",
                                                                     "wake_up_*",
                                                                     "__wake_up*",
                                                                     "*_wake_function",
                                                                     "swake_up*",
                                                                     "complete",
                                                                     "complete_all",
                                                                     "*mutex_unlock*",
                                                                     "rwsem_wake*",
                                                                     "up_read",
                                                                     "up_write"});
  return is_any(frame, kPatterns);
}

}  // namespace

bool is_in_softirq(const CallStack& stack) {
  return !stack.empty() && std::any_of(stack.begin() + 1, stack.end(), runs_softirqs);
}

bool enables_interrupts(const CallStack& stack) {
  static constexpr auto kPatterns = std::to_array<std::string_view>(
      {"*irqrestore*", "*unlock_irq*", "*irq_enable*", "*irq_restore*", "finish_task_switch*", "console_*"});
  return !stack.empty() && (is_any(stack[0], kPatterns) || runs_softirqs(stack[0]));
}

bool waits_for_another_cpu(const CallStack& stack) {
  return passes_through(
      stack, std::to_array<std::string_view>({"smp_call_function*", "*queued_*_slowpath", "multi_cpu_stop"}));
}

bool is_frozen(const CallStack& stack) {
  return passes_through(stack, std::to_array<std::string_view>({"__refrigerator*", "do_freezer_trap*"}));
}

bool waits_for_disk(const CallStack& stack) {
  return passes_through(stack, std::to_array<std::string_view>({"io_schedule*", "submit_bio_wait", "blk_*",
                                                                "jbd2_*", "wait_transaction_locked", "xlog_*",
                                                                "wb_wait_for_completion"}));
}

CallStack interrupted_part(CallStack stack) {
  const auto entry = std::ranges::find_if(stack, [](const NamedFrame& frame) {
    return is_any(frame, std::to_array<std::string_view>(
                             {"asm_sysvec_apic_timer_interrupt", "apic_timer_interrupt", "el1h_64_irq"}));
  });
  const bool was_taken_in_timer = std::any_of(stack.begin(), entry, [](const NamedFrame& frame) {
    return frame.name == "watchdog_timer_fn" || frame.name == "hrtimer_interrupt";
  });
  if (entry != stack.end() && was_taken_in_timer) stack.erase(stack.begin(), entry + 1);
  return stack;
}

std::string culprit(const CallStack& stack) {
  const auto found = std::ranges::find_if(stack, [](const NamedFrame& frame) {
    return frame.in_kernel && frame.has_symbol && !is_machinery(frame);
  });
  if (found != stack.end()) return found->name;
  return !stack.empty() && stack[0].has_symbol ? stack[0].name : "";
}

}  // namespace kreel
