// Updates the scheduler's model from notes: forks, exits, and task states read from /proc.
#include "analyzer/models/scheduler/running_note.h"
#include "analyzer/models/scheduler/scheduler_model.h"
#include "analyzer/replay/partial_recording.h"
#include "format/base/limits.h"
#include "format/system/process/stack_copy.h"

namespace kreel::analyzer {

void Scheduler::Model::subscribe_to_notes() {
  replay_.on(Note::task_start, [this](const Event& event) { on_fork(event); });
  replay_.on(Note::task_exec, [this](const Event& event) {
    if (LiveTask* live = find_noted(event)) tasks.identify(*live, *event.task);
  });
  replay_.on(Note::task_exit, [this](const Event& event) { on_exit(event); });
  // A noted state lasts until the next switch only if switches are seen. This handler skips the edges, and so
  // marks the notes for which that is true.
  for (const EventType* type : replay_.info().types_named(note_name(Note::task_state))) {
    replay_.on(*type, [this](const Event& event) { observed_note_ = event.time; });
  }
  replay_.on(Note::task_state, [this](const Event& event) { on_state_note(event); });
  if (events.switches == nullptr || tasks.is_in_namespace()) return;
  const EventType running = make_running_type();
  for (const EventType* type : replay_.info().types_named(running.name)) {
    const auto on_note = [this](const Event& event) {
      if (event.record.values[0] < limits::kCpus)
        on_seen_running(Cpu{static_cast<uint32_t>(event.record.values[0])}, event);
    };
    if (type->fields == running.fields) replay_.on(*type, on_note, Edges::include);
  }
  const std::vector<const EventType*> clocks = replay_.info().types_named("cpu-clock");
  for (const EventType* type : clocks) {
    const auto on_sample = [this, period = clock_period_of(*type),
                            is_first = type == clocks.front()](const Event& event) {
      if (is_first && period && is_at_lower_level(event.time)) add_sampled_run(event, *period);
      if (event.cpu != Cpu::none) on_seen_running(event.cpu, event);
    };
    if (!StackCopyFields::of(*type)) replay_.on(*type, {}, on_sample);
  }
}

// Before a CPU's first switch, which may never come, only a CPU sample or a note says what runs there.
void Scheduler::Model::on_seen_running(Cpu number, const Event& event) {
  CpuState& cpu = cpu_state(number);
  const Tid tid = event.task->tid;
  if (tid == Tid::idle) cpu.sampled_idle = event.time;
  if (cpu.current || blind_.hides(number, event.time) || raw(tid) < 0 ||
      !replay_.info().sees_cpu(*events.switches, number))
    return;
  TaskSpan* span = &cpu.idle;
  if (tid != Tid::idle) {
    LiveTask& live = find_or_add(tid, event, nullptr);
    end_unconfirmed_sleep(live);
    // A wakeup of a task that has been running since the start was mistaken for the start of a wait.
    const bool was_woken = live.span.state == TaskState::runnable && !live.span.preempted;
    if (live.span.state != TaskState::unknown && !was_woken) return;
    forget(live);
    live.woken_early = was_woken;
    tasks.identify(live, *event.task);
    span = &live.span;
  }
  span->cpu = number;
  begin_unseen(*span, TaskState::running, blind_.until(number), event.time);
  cpu.current = tid;
}

void Scheduler::Model::on_fork(const Event& event) {
  const Task& child = *event.task;
  if (raw(child.tid) <= 0) return;
  tasks.note_fork(event);
  LiveTask& live = replace(tasks.key_of(child), child.comm);
  tasks.identify(live, child);
  live.is_unstarted = true;
}

void Scheduler::Model::on_exit(const Event& event) {
  if (!is_at_lower_level(event.time)) remember_exit(event.task->tid, event.time);
  LiveTask* live = find_noted(event);
  if (live == nullptr) return;
  live->has_exited = true;
  if (is_at_lower_level(event.time)) return retire_later(tasks.key_of(*event.task), event.time);
  if (live->span.state != TaskState::running) retire(tasks.key_of(*event.task));
}

void Scheduler::Model::on_state_note(const Event& event) {
  if (raw(event.task->tid) <= 0) return;
  const char letter = static_cast<char>(event.record.values[0]);
  const TaskState state = parse_task_state({&letter, 1});
  const uint64_t switches = event.record.values[1];
  const Tid key = tasks.key_of(*event.task);
  if (state == TaskState::dead) return;
  LiveTask& live = find_or_add(key, event, nullptr);
  TaskSpan& span = live.span;
  if (span.task.pid == Pid::unknown || has_only_notes(key) || is_at_lower_level(event.time))
    tasks.identify(live, *event.task);

  const bool is_observed = observed_note_ == event.time && !blind_.hides(event.time) && !has_only_notes(key);
  const Time proven_until = is_observed ? kEndOfTime : event.time;
  // If a block that was already long had ended, a long wait would have said so.
  const bool was_not_ended = state == TaskState::blocked && !live.switches && span.begins == Bound::seen &&
                             is_at_lower_level(event.time) && live.proven_until == lower_level_.begin &&
                             live.proven_until - span.begin >= picked_block_;
  if (live.proven_until != kEndOfTime && span.state == state &&
      (live.switches == switches || was_not_ended)) {
    live.proven_until = proven_until;
    live.switches = switches;
    return;
  }
  end_unconfirmed_sleep(live);
  if (!is_asleep(state)) return;
  if (span.state == TaskState::unknown) {
    begin(span, state, event.time, event.time <= replay_.observed_begin() ? Bound::edge : Bound::gap);
    if (has_only_notes(key)) span.begins = Bound::edge;
    if (is_observed) begin_unseen(span, state, blind_.until(), event.time);
    span.preempted = false;
    span.waker = {};
    live.proven_until = proven_until;
  }
  // A task that the freezer has paused is switched out in state D.
  if (span.state == TaskState::blocked && state == TaskState::stopped && is_observed) span.state = state;
  if (span.state != state || (!is_observed && live.proven_until == kEndOfTime)) return;
  live.switches = switches;
  if (span.stack == StackId::none) span.stack = stack_of(event);
}

}  // namespace kreel::analyzer
