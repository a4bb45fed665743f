// The Scheduler's state, and the helpers that begin and end spans. Private to this folder.
#pragma once

#include <algorithm>
#include <deque>

#include "analyzer/models/pairing/blind_spots.h"
#include "analyzer/models/scheduler/live_tasks.h"
#include "analyzer/models/scheduler/sched_fields.h"
#include "analyzer/models/scheduler/scheduler.h"

namespace kreel::analyzer {

class Scheduler::Model {
 public:
  struct CpuState {
    std::optional<Tid> current;  // nothing before the first switch, and after a gap
    TaskSpan idle{.task = {Pid{0}, Tid::idle, {}, Comm("idle")}, .state = TaskState::running};
    Time sampled_idle{};
    Tid long_sleeper = Tid::unknown;  // of the latest long wakeup here
    Waker long_waker;
  };

  explicit Model(Replay& replay);

  const Replay& replay() const { return replay_; }
  std::vector<TaskSpan> open_spans();

  SchedEvents events;
  LiveTasks tasks;
  std::vector<CpuState> cpus;
  std::array<std::vector<SpanHandler>, kTaskStates> handlers;
  std::vector<SpanHandler> cpu_handlers;
  std::vector<SpanHandler> sampled_run_handlers;
  Contradictions contradictions;
  bool keeps_stacks = false;

 private:
  // scheduler_switches.cpp
  void subscribe_to_events();
  void on_switch(const Event& event);
  void drop_vanished(Tid tid, const Event& event);
  void switch_out(const Event& event, const CpuState& cpu, Tid tid);
  void identify_running(LiveTask& live, Tid tid, const Event& event);
  void switch_in(const Event& event, Tid tid);
  void on_wakeup(const Event& event);
  void on_first_wakeup(const Event& event);
  void wake(LiveTask& live, const Event& event, const WakeFields& fields);

  // scheduler_notes.cpp
  void subscribe_to_notes();
  void on_fork(const Event& event);
  void on_exit(const Event& event);
  void on_state_note(const Event& event);
  void on_seen_running(Cpu cpu, const Event& event);

  // scheduler_waits.cpp
  void subscribe_to_waits();
  void on_long_wakeup(const Event& event);
  WakeSource wake_source(StackId stack, const Task& task);
  void on_wait(const Event& event, Duration ended_ago);
  void add_ongoing_wait(LiveTask& live, const TaskSpan& wait, const Event& event);
  void add_wait(LiveTask& live, TaskSpan wait);
  void add_sampled_run(const Event& event, Duration period);
  void retire_later(Tid key, Time time);
  void remember_exit(Tid tid, Time time);
  void retire_all(Time time);
  bool is_at_lower_level(Time time) const { return time <= lower_level_.end && time >= lower_level_.begin; }

  // scheduler.cpp
  void cut_at(const Gap& gap);
  void cut_cpu(CpuState& cpu, const Gap& gap);

  CpuState& cpu_state(Cpu cpu) {
    if (raw(cpu) >= cpus.size()) cpus.resize(size_t{raw(cpu)} + 1);
    return cpus[raw(cpu)];
  }
  bool has_only_notes(Tid key) const {
    return !events.switches_on_all_cpus || LiveTasks::is_for_notes_only(key);
  }
  StackId stack_of(const Event& event) { return replay_.stacks().keep(keeps_stacks ? event.stack : nullptr); }
  LiveTask* find_noted(const Event& event) {
    return raw(event.task->tid) > 0 ? tasks.find(tasks.key_of(*event.task)) : nullptr;
  }
  LiveTask& find_or_add(Tid tid, const Event& event, const Field* comm) {
    LiveTask* live = tasks.find(tid);
    return live != nullptr ? *live : tasks.add(tid, comm_in(event, comm));
  }

  static void begin(TaskSpan& span, TaskState state, Time time, Bound bound = Bound::seen) {
    span.state = state;
    span.begin = time;
    span.begins = bound;
    span.is_picked = false;
  }

  // Begins a span whose start was not seen, at the trace's start, the last gap's end or the task's birth.
  void begin_unseen(TaskSpan& span, TaskState state, Time blind_until, Time now) const {
    const Time edge = replay_.observed_begin();
    const Time since = std::max({edge, blind_until, span.task.birth});
    begin(span, state, std::min(since, now), since == edge ? Bound::edge : Bound::gap);
  }

  void hand_out(TaskSpan& span, Time time, Bound bound) {
    span.end = std::max(span.begin, time);
    span.ends = bound;
    if (span.state == TaskState::running) {
      for (const SpanHandler& handler : cpu_handlers) handler(span);
    }
    if (span.serial == TaskSerial::idle) return;
    for (const SpanHandler& handler : handlers[raw(span.state)]) handler(span);
  }

  // Ends the span at the last time that its state was certain.
  void lose_track(LiveTask& live, Time time) {
    if (is_asleep(live.span.state)) live.span.waker = {};
    if (live.span.state != TaskState::unknown)
      hand_out(live.span, std::min(time, live.proven_until), Bound::gap);
    forget(live);
  }

  static void forget(LiveTask& live) {
    live.span.state = TaskState::unknown;
    live.span.stack = StackId::none;
    live.proven_until = kEndOfTime;
    live.switches.reset();
    live.woken_early = false;
  }

  void contradict(LiveTask& live, Time time) {
    const Selection& selection = replay_.selection();
    const bool is_selected =
        selection.restricts_tasks() ? selection.has_task(live.span.task) : live.span.in_scope;
    if (is_selected && live.span.state != TaskState::unknown &&
        selection.range.touches(live.span.begin, time)) {
      ++contradictions.spans;
      const Duration length =
          elapsed(std::max(live.span.begin, selection.range.begin), std::min(time, selection.range.end));
      contradictions.time = std::min(contradictions.time + length, kEndOfTime.time_since_epoch());
    }
    forget(live);
  }

  void end_unconfirmed_sleep(LiveTask& live) {
    if (live.proven_until != kEndOfTime) [[unlikely]]
      lose_track(live, live.proven_until);
  }

  // The tid was reused, so its previous task ended unseen.
  LiveTask& replace(Tid key, Comm comm) {
    if (LiveTask* old = tasks.find(key)) end_unconfirmed_sleep(*old);
    return tasks.add(key, comm);
  }

  void retire(Tid key) {
    if (LiveTask* live = tasks.find(key)) end_unconfirmed_sleep(*live);
    tasks.erase(key);
  }

  Replay& replay_;
  std::optional<SwitchFields> switch_;
  std::optional<WakeFields> wake_, first_wake_;
  BlindSpots blind_;
  TimeRange lower_level_{kEndOfTime, Time{}};   // the latest stretch at a lower level of detail
  Duration picked_block_{};                     // in that stretch, every block of this length was recorded
  std::deque<std::pair<Time, Tid>> to_retire_;  // tasks that exited at a lower level
  absl::flat_hash_map<Tid, Time> exits_;        // when recent threads exited, by their tids in notes
  size_t most_exits_ = 0;                       // above this many, old exits are removed
  absl::flat_hash_map<StackId, WakeSource> wake_sources_;
  Time observed_note_ = Time::min();
};

}  // namespace kreel::analyzer
