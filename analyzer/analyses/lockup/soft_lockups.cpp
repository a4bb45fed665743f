#include "analyzer/analyses/lockup/soft_lockups.h"

#include <algorithm>
#include <map>
#include <utility>

namespace kreel::analyzer {
namespace {

// The watchdog needs the CPU every 4 s by default. This many samples cover that time at 999 Hz.
constexpr size_t kMostPastSamples = 8192;
// A few samples in other code, such as an interrupt handler, do not mean that the spin was broken.
constexpr int kMostUnrelatedInARow = 3;
// One or two samples can catch a healthy CPU just before it schedules.
constexpr uint64_t kFewestSamples = 3;

}  // namespace

SoftLockups::SoftLockups(Replay& replay, const LockupSources& sources, Duration threshold, LockupList& found)
    : sources_(sources), threshold_(threshold), found_(found) {
  std::vector<const EventType*> types = sources.timers;
  types.insert(types.end(), sources.switches.begin(), sources.switches.end());
  types.push_back(sources.clock);
  std::erase(types, nullptr);
  // At a lower level of detail the floor's events go on, and they are enough, as they are in the lockup
  // preset.
  blind_.watch_if(
      replay,
      [types](const Gap& gap) {
        const auto is_affected = [&](const EventType* type) { return gap.affects(type->id); };
        return gap.costs_events() && !is_lower_level(gap.reason) && std::ranges::any_of(types, is_affected);
      },
      [this](const Gap& gap) { on_gap(gap); });
  replay.on(Note::task_exit, [this](const Event& event) { on_exit(event.task->tid); });
  const auto hides_all_switches = [&sources](const Gap& gap) {
    return std::ranges::all_of(sources.switches, [&](const EventType* type) {
      return is_lower_level(gap.reason) && gap.affects(type->id);
    });
  };
  if (sources.switches.empty()) return;
  without_switches_.watch_if(replay, hides_all_switches, [this](const Gap& /*gap*/) {
    for (CpuState& state : cpus_) state.thread_waits = false;
  });
}

void SoftLockups::on_sample(const CpuSample& sample) {
  CpuState& state = state_of(cpus_, sample.cpu);
  // No task has priority over the watchdog's thread, so need_resched is never set while that thread spins.
  const bool is_wanted =
      std::exchange(state.need_resched, false) || watchdog_thread_cpu(sample.task->comm.view()) == sample.cpu;
  if (blind_.hides(sample.cpu, sample.time)) return;
  if (!sample.in_kernel || (state.task && state.task->tid != sample.task->tid))
    end_run(sample.cpu, state.last_sign);
  if (!sample.in_kernel) return;
  if (!is_wanted && !state.thread_waits) end_wait(sample.cpu, state.last_sign);

  state.task = *sample.task;
  state.has_exited = false;
  if (is_wanted && !state.wanted_since) state.wanted_since = sample.time;
  if (state.wanted_since) {
    state.last_sign = sample.time;
    ++state.signs;
    state.stacks.add(sample.stack);
  }
  // During a long wait, keep the samples that led up to it, because they show when the lockup began.
  if (state.past_samples.size() >= kMostPastSamples && !state.wanted_since) {
    state.past_samples.pop_front();
    state.saw_entry = false;
  }
  if (state.past_samples.size() < 2 * kMostPastSamples)
    state.past_samples.push_back({sample.time, sample.site});
}

void SoftLockups::on_watchdog_due(Cpu cpu, const Event& event, StackId stack) {
  CpuState& state = state_of(cpus_, cpu);
  // Only a switch shows that the watchdog's thread has stopped waiting.
  if (blind_.hides(cpu, event.time) || without_switches_.hides(cpu, event.time)) return;
  if (!state.wanted_since) state.wanted_since = state.last_sign = event.time;
  state.thread_waits = true;
  if (sources_.clock != nullptr) return;
  state.task = *event.task;
  state.stacks.add(stack);
  // The timer and the wakeup that it causes count as one sign that the CPU was running.
  if (event.time - state.last_sign > sources_.watchdog_period() / 2) ++state.signs;
  state.last_sign = event.time;
}

void SoftLockups::on_switch(const Event& event) {
  CpuState& state = state_of(cpus_, event.cpu);
  if (state.wanted_since && !state.task) state.task = *event.task;
  // A filter may have hidden an earlier switch from this task to another.
  const bool is_exact = state.task && state.task->tid == event.task->tid;
  end_run(event.cpu, is_exact ? event.time : state.last_sign);
}

// This does not end the run, because a task can still spin while the kernel cleans up after it.
void SoftLockups::on_exit(Tid tid) {
  for (CpuState& state : cpus_) state.has_exited |= state.task && state.task->tid == tid;
}

// The CPU may have scheduled during the gap.
void SoftLockups::on_gap(const Gap& gap) {
  for (const Cpu cpu : BlindSpots::hidden_cpus(gap, cpus_.size())) {
    end_run(cpu, std::min(gap.begin, cpus_[raw(cpu)].last_sign));
    cpus_[raw(cpu)].saw_entry = false;
  }
}

void SoftLockups::end_wait(Cpu cpu, Time end) {
  CpuState& state = cpus_[raw(cpu)];
  if (!state.wanted_since) return;
  const std::optional<Lockup> lockup = judge(cpu, end);
  if (lockup) found_.add(*lockup);
  // The CPU scheduled, even if it chose the same task again.
  state.past_samples.clear();
  state.saw_entry = true;
  state.wanted_since.reset();
  state.thread_waits = false;
  state.signs = 0;
  state.stacks.clear();
}

void SoftLockups::end_run(Cpu cpu, Time end) {
  end_wait(cpu, end);
  CpuState& state = cpus_[raw(cpu)];
  state.task.reset();
  state.has_exited = false;
  state.past_samples.clear();
  state.saw_entry = true;
}

std::optional<Lockup> SoftLockups::judge(Cpu cpu, Time end) const {
  const CpuState& state = cpus_[raw(cpu)];
  Lockup lockup{.kind = LockupKind::soft, .cpu = cpu, .waited = elapsed(*state.wanted_since, end)};
  if (sources_.clock != nullptr) {
    // Count samples instead of time, because a CPU gives none while its host pauses it or interrupts are off.
    const auto needed = static_cast<uint64_t>(threshold_ / 4 / sources_.clock_period);
    if (state.signs < std::max(needed, kFewestSamples)) return std::nullopt;
  } else if (state.signs == 0 && !sources_.is_bare_metal) {
    lockup.doubt = "no sample shows the CPU running meanwhile, so the host may have descheduled it";
  }
  lockup.start = find_start(state);
  lockup.duration = elapsed(lockup.start, end);
  if (lockup.duration < threshold_) return std::nullopt;
  lockup.began_earlier =
      !state.saw_entry && !state.past_samples.empty() && lockup.start == state.past_samples[0].time;
  lockup.task = state.task;
  lockup.stacks = state.stacks;
  return lockup;
}

// Searches back from the start of the wait, for as long as samples are in the same code as during the wait.
Time SoftLockups::find_start(const CpuState& state) {
  Time start = *state.wanted_since;
  const auto wait =
      std::ranges::partition_point(state.past_samples, [&](const PastSample& at) { return at.time < start; });
  std::map<StackId, size_t> seen;
  for (auto past = wait; past != state.past_samples.end(); ++past) ++seen[past->site];
  int unrelated = 0;
  for (auto past = std::make_reverse_iterator(wait); past != state.past_samples.rend(); ++past) {
    const auto found = seen.find(past->site);
    if (found != seen.end() && found->second > 1) {
      start = past->time;
      unrelated = 0;
    } else if (++unrelated > kMostUnrelatedInARow) {
      break;
    }
  }
  return start;
}

void SoftLockups::add_ongoing(std::vector<Lockup>& out, Time now) const {
  for (uint32_t cpu = 0; cpu < cpus_.size(); ++cpu) {
    const CpuState& state = cpus_[cpu];
    if (!state.wanted_since) continue;
    if (auto lockup = judge(Cpu{cpu}, sources_.clock != nullptr ? state.last_sign : now)) {
      // Without samples, nothing would show that the task spins after its exit.
      lockup->ongoing = !state.has_exited || sources_.clock == nullptr;
      out.push_back(std::move(*lockup));
    }
  }
}

}  // namespace kreel::analyzer
