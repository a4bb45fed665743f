#include "analyzer/analyses/lockup/silent_cpus.h"

#include <algorithm>

#include "analyzer/models/kernel/kernel_frames.h"
#include "analyzer/replay/replay.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

// Timers can be this late on a healthy machine.
constexpr Duration kJitter = 1ms;
// This many punctual samples in one function show that it runs with interrupts on.
constexpr uint32_t kOnTimeSamples = 3;

}  // namespace

SilentCpus::SilentCpus(Replay& replay, const LockupSources& sources, Duration threshold, LockupList& found,
                       LockupList& pauses)
    : replay_(replay), sources_(sources), threshold_(threshold), found_(found), pauses_(pauses) {
  blind_.watch(replay, sources.clock != nullptr ? std::vector{sources.clock} : sources.timers,
               [this](const Gap& gap) { on_gap(gap); });
  replay.on_gap([this](const Gap& gap) {
    if (!is_lower_level(gap.reason)) return;
    // No switch will say when these tasks leave their CPUs.
    for (CpuState& state : cpus_) {
      if (state.nmi_stacks.samples() == 0) state.running.reset();
    }
  });
}

void SilentCpus::on_heartbeat(const CpuSample& sample) {
  CpuState& state = state_of(cpus_, sample.cpu);
  const Duration silence = elapsed(state.due.value_or(sample.time), sample.time);
  if (silence > Duration::zero() && silence >= std::min(kJitter, threshold_)) {
    judge(state, sample);
  } else if (sample.site != StackId::none) {
    if (raw(sample.site) >= on_time_.size()) on_time_.resize(raw(sample.site) + size_t{1});
    on_time_[raw(sample.site)] = std::min(on_time_[raw(sample.site)] + 1, kOnTimeSamples);
  }
  state.due = std::max(state.due.value_or(Time{}),
                       std::max(sample.time, blind_.until(sample.cpu)) + sources_.heartbeat_period());
  state.nmi_stacks.clear();
}

void SilentCpus::on_nmi(const CpuSample& sample) {
  CpuState& state = state_of(cpus_, sample.cpu);
  if (!state.due || sample.time <= *state.due || !sample.in_kernel) return;
  if (state.nmi_stacks.samples() == 0) state.first_nmi = sample.time;
  state.last_nmi = sample.time;
  state.nmi_stacks.add(sample.stack);
  state.running = *sample.task;
}

// A task may switch out just after enabling interrupts, before the late heartbeat arrives. A second switch
// shows that the heartbeats are missing for some other reason.
void SilentCpus::on_switch(Cpu cpu, Time time, Tid next, std::string_view name) {
  CpuState& state = state_of(cpus_, cpu);
  if (state.due && state.switched > *state.due) {
    state.due = time;
    state.nmi_stacks.clear();
  }
  state.switched = time;
  if (next == Tid::unknown) return state.running.reset();
  Task& task = state.running.emplace();
  task.tid = next;
  std::construct_at(&task.comm, name);
}

void SilentCpus::on_gap(const Gap& gap) {
  for (const Cpu cpu : BlindSpots::hidden_cpus(gap, cpus_.size())) {
    CpuState& state = cpus_[raw(cpu)];
    if (state.due) state.due = std::max(*state.due, gap.end + sources_.heartbeat_period());
    state.running.reset();
    state.nmi_stacks.clear();
  }
}

Lockup SilentCpus::describe(const CpuState& state, Cpu cpu, Time end) const {
  Lockup lockup{.cpu = cpu, .start = *state.due, .duration = elapsed(*state.due, end)};
  lockup.kind = lockup.duration >= sources_.watchdog_thresh ? LockupKind::hard : LockupKind::irq_off;
  if (state.nmi_stacks.samples() > 1 && state.last_nmi - state.first_nmi >= lockup.duration / 2) {
    lockup.stacks = state.nmi_stacks;
  } else if (sources_.clock == nullptr) {
    lockup.doubt = "only the watchdog's timer is missing, and it may have been cancelled";
  } else if (!sources_.is_bare_metal) {
    lockup.doubt = "a virtual CPU that its host did not run would look the same";
  }
  return lockup;
}

void SilentCpus::judge(const CpuState& state, const CpuSample& late) {
  const Duration silence = late.time - *state.due;
  const bool is_idle = late.task->tid == Tid::idle;
  // Resolving a stack is slow, and most short silences are only an idle CPU waking up slowly.
  if (silence < threshold_ && (silence <= longest_pause_ || (late.in_kernel && !is_idle))) return;
  Lockup lockup = describe(state, late.cpu, late.time);
  lockup.task = *late.task;
  if (lockup.stacks.samples() > 0) {
    if (silence >= threshold_) found_.add(std::move(lockup));
    return;
  }
  lockup.stacks.add(late.stack);
  const std::string_view reason = pause_reason(late, silence);
  if (!reason.empty()) {
    lockup.doubt = reason;
    longest_pause_ = std::max(longest_pause_, silence);
  } else if (lockup.certain() && !late.in_kernel) {
    lockup.doubt = "it ended in user space, so an interrupt handler or the firmware had the CPU";
  }
  if (silence >= threshold_) (reason.empty() ? found_ : pauses_).add(std::move(lockup));
}

std::string_view SilentCpus::pause_reason(const CpuSample& late, Duration silence) const {
  if (sources_.clock == nullptr) return late.task->tid == Tid::idle ? "the CPU was idle" : "";
  if (!late.in_kernel) return sources_.is_bare_metal ? "" : "it ended in user space";
  const CallStack stack = replay_.name(replay_.stacks().kernel_part(late.stack));
  if (late.task->tid == Tid::idle && !is_in_softirq(stack)) return "the CPU was idle";
  const bool was_leaving = !stack.empty() && has_role(stack[0], FunctionRole::returns_to_user);
  if (was_leaving && !sources_.is_bare_metal) return "it ended on the way back to user space";
  const bool is_usual = raw(late.site) < on_time_.size() && on_time_[raw(late.site)] >= kOnTimeSamples;
  const bool is_excused = is_usual && !sources_.is_bare_metal && silence < 1s && !enables_interrupts(stack);
  return is_excused ? "it ended in code that runs with interrupts on" : "";
}

void SilentCpus::add_ongoing(std::vector<Lockup>& out, Time now, Duration margin) const {
  for (uint32_t cpu = 0; cpu < cpus_.size(); ++cpu) {
    const CpuState& state = cpus_[cpu];
    if (!state.due || elapsed(*state.due, now) < std::max(threshold_, margin)) continue;
    Lockup lockup = describe(state, Cpu{cpu}, now);
    lockup.ongoing = true;
    lockup.task = state.running;
    // The watchdog's timer may have been cancelled, and would then never fire again.
    if (sources_.clock != nullptr || lockup.certain()) out.push_back(std::move(lockup));
  }
}

}  // namespace kreel::analyzer
