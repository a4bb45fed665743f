// Updates the scheduler's model at each switch and wakeup. This is a hot path, so the functions are inline.
#include "analyzer/models/scheduler/scheduler_model.h"

namespace kreel::analyzer {

void Scheduler::Model::subscribe_to_events() {
  if (events.switches == nullptr) return;
  switch_.emplace(*events.switches);
  replay_.on(*events.switches, switch_->all(), [this](const Event& event) { on_switch(event); });
  if (events.wakeups != nullptr) {
    wake_.emplace(*events.wakeups, events.wakeups_run_in_waker);
    replay_.on(*events.wakeups, wake_->all(), [this](const Event& event) { on_wakeup(event); });
  }
  if (events.first_wakeups != nullptr) {
    first_wake_.emplace(*events.first_wakeups, true);
    replay_.on(*events.first_wakeups, first_wake_->all(),
               [this](const Event& event) { on_first_wakeup(event); });
  }
}

inline void Scheduler::Model::on_switch(const Event& event) {
  if (event.cpu == Cpu::none) return;
  CpuState& cpu = cpu_state(event.cpu);
  const Tid prev = tid_in(event, switch_->prev_pid), next = tid_in(event, switch_->next_pid);
  if (cpu.current && *cpu.current != prev) [[unlikely]]
    drop_vanished(*cpu.current, event);
  if (prev != Tid::idle) {
    switch_out(event, cpu, prev);
  } else if (!blind_.hides(event.cpu, event.time) && cpu.current.value_or(prev) == prev) {
    cpu.idle.cpu = event.cpu;
    if (!cpu.current) begin_unseen(cpu.idle, TaskState::running, blind_.until(event.cpu), event.time);
    hand_out(cpu.idle, event.time, Bound::seen);
  }
  if (next != Tid::idle) {
    switch_in(event, next);
  } else {
    cpu.idle.cpu = event.cpu;
    begin(cpu.idle, TaskState::running, event.time);
  }
  cpu.current = blind_.hides(event.cpu, event.time) ? std::nullopt : std::optional(next);
}

// A thread that runs exec takes its leader's tid, and never leaves the CPU under its own.
inline void Scheduler::Model::drop_vanished(Tid tid, const Event& event) {
  LiveTask* live = tasks.find(tid);
  if (live != nullptr && live->span.state == TaskState::running && live->span.cpu == event.cpu)
    contradict(*live, event.time);
}

[[gnu::always_inline]] inline void Scheduler::Model::switch_out(const Event& event, const CpuState& cpu,
                                                                Tid tid) {
  LiveTask& live = find_or_add(tid, event, switch_->prev_comm);
  TaskSpan& span = live.span;
  end_unconfirmed_sleep(live);
  identify_running(live, tid, event);
  if (span.state != TaskState::running || span.cpu != event.cpu) [[unlikely]] {
    // A wakeup of a task that has been running since the start was mistaken for the start of a wait.
    const bool was_woken = !cpu.current && span.state == TaskState::runnable;
    was_woken ? forget(live) : contradict(live, event.time);
    live.woken_early = was_woken;
    span.cpu = event.cpu;
    if (!cpu.current && !blind_.hides(event.cpu, event.time))
      begin_unseen(span, TaskState::running, blind_.until(event.cpu), event.time);
  }
  if (span.state == TaskState::running) hand_out(span, event.time, Bound::seen);

  const TaskState state = switch_->states.of(event.record.integer(switch_->prev_state));
  if (state == TaskState::dead) [[unlikely]] {
    remember_exit(span.task.tid, event.time);
    return tasks.erase(tid);
  }
  if (blind_.hides(event.time)) return forget(live);
  begin(span, state, event.time);
  span.preempted = state == TaskState::runnable;
  span.stack = stack_of(event);
  if (span.preempted) live.woken_early = false;
  if (!live.woken_early) span.waker = {};
  if (live.switches) ++*live.switches;
}

[[gnu::always_inline]] inline void Scheduler::Model::identify_running(LiveTask& live, Tid tid,
                                                                      const Event& event) {
  const Task& task = *event.task;
  if (tasks.is_in_namespace() && raw(task.tid) > 0) [[unlikely]] {
    if (const Tid key = tasks.key_of(task); key != tid) {
      if (LiveTasks::is_for_notes_only(key)) retire(key);
      tasks.link(tid, task);
    }
  } else if (task.tid != tid) [[unlikely]] {
    // The task is outside the pid namespace, or so far into its exit that the kernel no longer gives its id.
    if (switch_->prev_comm != nullptr) live.span.task.comm = comm_in(event, switch_->prev_comm);
    return;
  }
  tasks.identify(live, task);
  if (may_be_misnamed(task)) live.span.task.comm = comm_in(event, switch_->prev_comm);
}

[[gnu::always_inline]] inline void Scheduler::Model::switch_in(const Event& event, Tid tid) {
  LiveTask& live = find_or_add(tid, event, switch_->next_comm);
  TaskSpan& span = live.span;
  end_unconfirmed_sleep(live);
  if (is_asleep(span.state) && live.woken_early) {
    // The wakeup came before the switch that put the task to sleep.
    span.state = TaskState::runnable;
  }
  if (span.state == TaskState::running) contradict(live, event.time);
  if (span.state == TaskState::runnable) span.cpu = event.cpu;
  if (span.state != TaskState::unknown) hand_out(span, event.time, Bound::seen);
  live.woken_early = live.is_unstarted = span.preempted = false;
  if (blind_.hides(event.cpu, event.time)) return forget(live);
  begin(span, TaskState::running, event.time);
  span.cpu = event.cpu;
  span.stack = StackId::none;
}

inline void Scheduler::Model::on_wakeup(const Event& event) {
  const Tid tid = tid_in(event, wake_->pid);
  if (tid == Tid::idle || (wake_->success != nullptr && event.record.integer(*wake_->success) == 0)) return;
  wake(find_or_add(tid, event, wake_->comm), event, *wake_);
}

inline void Scheduler::Model::on_first_wakeup(const Event& event) {
  const Tid tid = tid_in(event, first_wake_->pid);
  if (tid == Tid::idle) return;
  LiveTask* live = tasks.find(tid);
  if (live == nullptr || !live->is_unstarted) live = &replace(tid, comm_in(event, first_wake_->comm));
  if (may_be_misnamed(live->span.task)) live->span.task.comm = comm_in(event, first_wake_->comm);
  live->is_unstarted = false;
  live->switches = 0;
  wake(*live, event, *first_wake_);
}

inline void Scheduler::Model::wake(LiveTask& live, const Event& event, const WakeFields& fields) {
  TaskSpan& span = live.span;
  end_unconfirmed_sleep(live);
  // The task was preempted on its way to sleep, so its wait for a CPU continues.
  if (span.state == TaskState::runnable && span.preempted) return;
  span.waker = {fields.source(event), event.cpu, stack_of(event), event.time, *event.task};
  if (may_be_misnamed(*event.task)) {
    if (const LiveTask* waker = find_noted(event)) span.waker.task.comm = waker->span.task.comm;
  }
  live.woken_early = span.state == TaskState::running;
  if (live.woken_early) return;
  if (blind_.hides(event.time)) return forget(live);
  if (is_asleep(span.state)) {
    hand_out(span, event.time, Bound::seen);
  } else if (span.state == TaskState::runnable) {
    contradict(live, event.time);
  }
  begin(span, TaskState::runnable, event.time);
  span.preempted = false;
  if (fields.target_cpu != nullptr)
    span.cpu = Cpu{static_cast<uint32_t>(event.record.integer(*fields.target_cpu))};
}

}  // namespace kreel::analyzer
