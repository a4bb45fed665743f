// Updates the scheduler's model at the lower levels of detail, where the trace has long waits but no
// switches.
#include "analyzer/models/kernel/function_roles.h"
#include "analyzer/models/scheduler/scheduler_model.h"
#include "format/model/wait_events.h"
#include "format/model/wait_flags.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

// The BPF programs read the clock a moment before the kernel stamps their record, or the switch beside it.
constexpr Duration kClockSlack = 1ms;
// The note of a sampled wait is written within a flush or two of the wait's end.
constexpr Duration kLatestNote = 5s;

}  // namespace

void Scheduler::Model::subscribe_to_waits() {
  if (!events.switches_on_all_cpus) return;
  replay_.on_note(wait_events::make_long_wakeup_type(),
                  [this](const Event& event) { on_long_wakeup(event); });
  replay_.on_note(wait_events::make_long_wait_type(), [this](const Event& event) { on_wait(event, {}); });
  for (const auto make_type : {wait_events::make_sampled_wait_type, wait_events::make_ongoing_wait_type}) {
    replay_.on_note(make_type(), [this](const Event& event) {
      on_wait(event, duration_in(event, wait_events::kEndedAgo));
    });
  }
}

void Scheduler::Model::on_long_wakeup(const Event& event) {
  if (event.cpu == Cpu::none) return;
  const StackId stack = replay_.stacks().keep(event.stack);
  CpuState& cpu = cpu_state(event.cpu);
  cpu.long_sleeper = tid_in(event, event.type->fields[0]);
  cpu.long_waker = {wake_source(replay_.stacks().kernel_part(stack), *event.task), event.cpu,
                    keeps_stacks ? stack : StackId::none, event.time, *event.task};
}

// A BPF program cannot tell on every kernel whether it runs in an interrupt, but the stack shows it.
WakeSource Scheduler::Model::wake_source(StackId stack, const Task& task) {
  const auto [entry, is_new] = wake_sources_.try_emplace(stack);
  for (const NamedFrame& frame : is_new ? replay_.name(stack) : CallStack()) {
    if (has_role(frame, FunctionRole::wakes_task)) entry->second = WakeSource::task;
    const bool is_softirq = has_role(frame, FunctionRole::runs_softirqs);
    if (!is_softirq && !has_role(frame, FunctionRole::runs_interrupts)) continue;
    entry->second = is_softirq ? WakeSource::softirq : WakeSource::interrupt;
    break;
  }
  return entry->second == WakeSource::task && task.tid == Tid::idle ? WakeSource::unknown : entry->second;
}

void Scheduler::Model::on_wait(const Event& event, Duration ended_ago) {
  const char letter = static_cast<char>(event.record.values[wait_events::kState]);
  const uint64_t flags = event.record.values[wait_events::kFlags];
  TaskSpan wait{.end = event.time - ended_ago,
                .state = parse_task_state({&letter, 1}),
                .begins = (flags & kWaitStartSeen) != 0 ? Bound::seen : Bound::gap,
                .ends = (flags & kWaitEndSeen) != 0 ? Bound::seen : Bound::gap,
                .preempted = (flags & kWaitPreempted) != 0,
                .is_picked = true,
                .stack = stack_of(event)};
  wait.begin = wait.end - duration_in(event, wait_events::kDuration);
  if (wait.end < replay_.observed_begin()) return;
  if (wait.begin < replay_.observed_begin()) {
    wait.begin = replay_.observed_begin();
    wait.begins = Bound::edge;
  }
  if (raw(event.task->tid) <= 0 || (wait.state != TaskState::runnable && !is_asleep(wait.state))) return;
  // The sampler writes its note late, so the thread may have exited by now. Do not bring it back.
  if (const auto exit = exits_.find(event.task->tid); exit != exits_.end() && wait.begin <= exit->second)
    return;

  LiveTask& live = find_or_add(tasks.key_of(*event.task), event, nullptr);
  tasks.identify(live, *event.task);
  if (event.type->name == wait_events::kOngoingWait) return add_ongoing_wait(live, wait, event);
  if (wait.state == TaskState::runnable) {
    wait.cpu = event.cpu;
    for (const Waker* waker : {&live.span.waker, &live.long_waker}) {
      if (!wait.preempted && std::chrono::abs(waker->time - wait.begin) < kClockSlack) wait.waker = *waker;
    }
  } else if (event.cpu != Cpu::none &&
             std::exchange(cpu_state(event.cpu).long_sleeper, Tid::unknown) == event.task->tid) {
    wait.waker = live.long_waker = cpu_state(event.cpu).long_waker;
  }
  wait.task = live.span.task;
  wait.serial = live.span.serial;
  wait.in_scope = live.span.in_scope;
  add_wait(live, wait);
}

// The note is written a little after the look at the thread, which may have run since.
void Scheduler::Model::add_ongoing_wait(LiveTask& live, const TaskSpan& wait, const Event& event) {
  TaskSpan& known = live.span;
  const uint64_t switches = event.record.values[wait_events::kSwitches];
  const bool is_known = known.state != TaskState::unknown;
  const bool is_same =
      known.state == wait.state &&
      (live.switches == switches || (known.begin < wait.end && wait.begin <= live.proven_until));
  if (is_same && known.stack == StackId::none) known.stack = wait.stack;
  if (wait.end <= known.end || (is_known && live.proven_until == kEndOfTime) ||
      (is_known && !is_same && known.begin >= wait.end - kClockSlack)) {
    return;
  }
  const Time first = std::max(wait.begin, known.end);
  if (!is_same) {
    lose_track(live, wait.begin);
    begin(known, wait.state, std::max(first, known.end), wait.begins);
    known.preempted = false;
    known.waker = {};
    known.stack = wait.stack;
    live.proven_until = wait.end;
  } else if (known.begins != Bound::seen) {
    known.begin = std::min(known.begin, first);
  }
  known.is_picked = true;
  live.switches = switches;
  // If every switch has been recorded since the look, the thread is still waiting, and an event will end
  // that.
  const bool is_observed =
      wait.end > blind_.until() && !blind_.hides(event.time) && !has_only_notes(tasks.key_of(*event.task));
  live.proven_until = is_observed ? kEndOfTime : std::max(live.proven_until, wait.end);
}

// The model may already know a part of the wait: from before the level dropped, from notes, or from after the
// level rose again. LiveTask::span.end is the end of the task's last reported span, so no time counts twice.
void Scheduler::Model::add_wait(LiveTask& live, TaskSpan wait) {
  TaskSpan& known = live.span;
  const bool is_followed = known.state != TaskState::unknown && live.proven_until == kEndOfTime;
  const bool is_later = known.state != TaskState::unknown && known.begin >= wait.end - kClockSlack;
  const bool is_same =
      known.state == wait.state && !is_later && wait.begin <= live.proven_until + kClockSlack;
  if (is_same) {
    if (known.begins == Bound::seen || known.begin <= wait.begin) {
      wait.begin = known.begin;
      wait.begins = known.begins;
    }
    if (known.stack != StackId::none) wait.stack = known.stack;
    if (wait.cpu == Cpu::none) wait.cpu = known.cpu;
  } else if (!is_followed && !is_later) {
    lose_track(live, wait.begin);
  }
  if (wait.begin < known.end) {
    if (known.end - wait.begin > kClockSlack) wait.begins = Bound::gap;
    wait.begin = known.end;
  }
  if (is_same && is_followed) {
    // The event that ends this span is still to come.
    known.begin = wait.begin;
    known.begins = wait.begins;
    known.stack = wait.stack;
    return;
  }
  const bool keeps_known = !is_same && known.state != TaskState::unknown;
  if (is_same) wait.end = std::max(wait.end, live.proven_until);
  if (keeps_known) wait.end = std::min(wait.end, known.begin);
  if (wait.begin < wait.end) hand_out(wait, wait.end, wait.ends);
  known.end = std::max(known.end, wait.end);
  if (keeps_known) return;
  forget(live);
  known.waker = wait.waker;
}

void Scheduler::Model::add_sampled_run(const Event& event, Duration period) {
  if (sampled_run_handlers.empty() || raw(event.task->tid) <= 0) return;
  LiveTask& live = find_or_add(event.task->tid, event, nullptr);
  tasks.identify(live, *event.task);
  const TaskSpan span{.task = live.span.task,
                      .serial = live.span.serial,
                      .begin = std::max(event.time - period, lower_level_.begin),
                      .end = event.time,
                      .state = TaskState::running,
                      .begins = Bound::gap,
                      .ends = Bound::gap,
                      .in_scope = live.span.in_scope,
                      .cpu = event.cpu};
  for (const SpanHandler& handler : sampled_run_handlers) handler(span);
}

void Scheduler::Model::remember_exit(Tid tid, Time time) {
  exits_[tid] = time;
  if (exits_.size() <= most_exits_) return;
  absl::erase_if(exits_, [&](const auto& exit) { return time - exit.second > kLatestNote; });
  most_exits_ = std::max(most_exits_, 2 * exits_.size() + 64);
}

void Scheduler::Model::retire_later(Tid key, Time time) {
  to_retire_.emplace_back(time, key);
  for (; time - to_retire_.front().first > kLatestNote; to_retire_.pop_front()) {
    const LiveTask* live = tasks.find(to_retire_.front().second);
    if (live != nullptr && live->has_exited) retire(to_retire_.front().second);
  }
}

}  // namespace kreel::analyzer
