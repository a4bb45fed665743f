#include "analyzer/sched/scheduler.h"

#include <algorithm>
#include <bit>

#include "analyzer/sched/live_tasks.h"

namespace kreel {
namespace {

struct SwitchFields {
  explicit SwitchFields(const EventType& type)
      : prev_pid(*type.find_integer("prev_pid")),
        prev_state(*type.find_integer("prev_state")),
        next_pid(*type.find_integer("next_pid")),
        prev_comm(type.find_text("prev_comm")),
        next_comm(type.find_text("next_comm")),
        states(type) {}

  FieldsRead all() const { return {&prev_pid, &prev_state, &next_pid, prev_comm, next_comm}; }

  const Field &prev_pid, &prev_state, &next_pid;
  const Field *prev_comm, *next_comm;
  SwitchStates states;
};

struct WakeFields {
  WakeFields(const EventType& type, bool in_waker)
      : pid(*type.find_integer("pid")),
        comm(type.find_text("comm")),
        target_cpu(type.find_integer("target_cpu")),
        success(type.find_integer("success")),
        flags(type.find_integer("common_flags")),
        runs_in_waker(in_waker) {}

  WakeSource source(const Event& event) const {
    constexpr uint64_t kHardIrq = 0x08, kSoftIrq = 0x10, kNmi = 0x40;
    const uint64_t bits = flags != nullptr ? event.record.integer(*flags) : 0;
    if ((bits & (kHardIrq | kNmi)) != 0) return runs_in_waker ? WakeSource::interrupt : WakeSource::unknown;
    if ((bits & kSoftIrq) != 0) return WakeSource::softirq;
    return event.task->tid == Tid::idle ? WakeSource::unknown : WakeSource::task;
  }

  FieldsRead all() const { return {&pid, comm, target_cpu, success, flags}; }

  const Field& pid;
  const Field *comm, *target_cpu, *success, *flags;
  bool runs_in_waker;
};

Tid tid_in(const Event& event, const Field& field) {
  return Tid{static_cast<int32_t>(event.record.integer(field) & INT32_MAX)};
}

Comm comm_in(const Event& event, const Field* field) {
  return field != nullptr ? Comm(event.record.text(*field)) : Comm();
}

// Newer kernels name a kernel thread before it is forked, and report no renaming, so that a trace has it
// under its parent's name. The scheduler's own fields have the right one.
inline bool may_be_misnamed(const Task& task) {
  constexpr auto kParent = std::bit_cast<Comm>(std::array<char, sizeof(Comm)>{"kthreadd"});
  return task.comm == kParent || task.comm == Comm();
}

// Until when events may be missing.
struct Blindness {
  Time until = Time::min();

  bool covers(Time time) const { return time <= until; }
  void extend(Time end) { until = std::max(until, end); }
};

struct CpuState {
  std::optional<Tid> current;  // nothing before the first switch, and after a gap
  TaskSpan idle{.task = {Pid{0}, Tid::idle, {}, Comm("idle")}, .state = TaskState::running};
  Blindness blind;
};

}  // namespace

class Scheduler::Model {
 public:
  explicit Model(Replay& replay) : events(replay.info()), tasks(replay.info()), replay_(replay) {
    if (!events.switches_on_all_cpus) blind_.extend(kEndOfTime);
    subscribe_to_events();
    subscribe_to_notes();
    replay.on_gap([this](const Gap& gap) { cut_at(gap); });
  }

  std::vector<TaskSpan> open_spans() {
    std::vector<TaskSpan> spans;
    for (const auto& [key, live] : tasks.all()) {
      if (live.span.state == TaskState::unknown) continue;
      TaskSpan& span = spans.emplace_back(live.span);
      span.end = std::max(span.begin, std::min(live.proven_until, replay_.observed_end()));
      // Where there are only notes, the last look is as far as the trace goes.
      const bool was_cut = live.proven_until < replay_.observed_end() && !has_only_notes(key);
      span.ends = was_cut ? Bound::gap : Bound::edge;
      if (is_asleep(span.state)) span.waker = {};
    }
    std::ranges::sort(spans, {}, &TaskSpan::serial);
    return spans;
  }

  SchedEvents events;
  LiveTasks tasks;
  std::vector<CpuState> cpus;
  std::array<std::vector<SpanHandler>, kTaskStates> handlers;
  std::vector<SpanHandler> cpu_handlers;
  uint64_t contradictions = 0;
  bool keeps_stacks = true;

 private:
  void subscribe_to_events() {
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

  void subscribe_to_notes() {
    replay_.on(Note::task_start, [this](const Event& event) { on_fork(event); });
    replay_.on(Note::task_exec, [this](const Event& event) {
      if (LiveTask* live = find_noted(event)) tasks.identify(*live, *event.task);
    });
    replay_.on(Note::task_exit, [this](const Event& event) { on_exit(event); });
    // What a note says between switches can be relied on only where switches are seen, so not at the edges.
    for (const EventType* type : replay_.info().types_named(note_name(Note::task_state))) {
      replay_.on(*type, [this](const Event& event) { observed_note_ = event.time; });
    }
    replay_.on(Note::task_state, [this](const Event& event) { on_state_note(event); });
  }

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
  }

  // For a state that no event led into: it has held for as long as nothing could be missed.
  void begin_unseen(TaskSpan& span, TaskState state, Blindness blind, Time now) const {
    const Time edge = replay_.observed_begin();
    const Time since = std::max({edge, blind.until, span.task.birth});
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

  // Ends the span where the trace stops vouching for it.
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

  void contradict(LiveTask& live) {
    const Selection& selection = replay_.selection();
    const bool names_tasks = !selection.pids.empty() || !selection.comms.empty();
    const bool is_selected = names_tasks ? selection.has_task(live.span.task) : live.span.in_scope;
    contradictions +=
        is_selected && live.span.state != TaskState::unknown && live.span.begin < selection.range.end;
    forget(live);
  }

  void settle_doubt(LiveTask& live) {
    if (live.proven_until != kEndOfTime) [[unlikely]]
      lose_track(live, live.proven_until);
  }

  // The tid has a new user, so the old one ended unseen.
  LiveTask& replace(Tid key, Comm comm) {
    if (LiveTask* old = tasks.find(key)) settle_doubt(*old);
    return tasks.add(key, comm);
  }

  void on_switch(const Event& event) {
    if (event.cpu == Cpu::none) return;
    CpuState& cpu = cpu_state(event.cpu);
    const Tid prev = tid_in(event, switch_->prev_pid), next = tid_in(event, switch_->next_pid);
    if (cpu.current && *cpu.current != prev) [[unlikely]]
      drop_vanished(*cpu.current, event.cpu);
    if (prev != Tid::idle) {
      switch_out(event, cpu, prev);
    } else if (!cpu.blind.covers(event.time) && cpu.current.value_or(prev) == prev) {
      cpu.idle.cpu = event.cpu;
      if (!cpu.current) begin_unseen(cpu.idle, TaskState::running, cpu.blind, event.time);
      hand_out(cpu.idle, event.time, Bound::seen);
    }
    if (next != Tid::idle) {
      switch_in(event, cpu, next);
    } else {
      cpu.idle.cpu = event.cpu;
      begin(cpu.idle, TaskState::running, event.time);
    }
    cpu.current = cpu.blind.covers(event.time) ? std::nullopt : std::optional(next);
  }

  // A thread that runs exec takes its leader's tid, and never leaves the CPU under its own.
  void drop_vanished(Tid tid, Cpu cpu) {
    LiveTask* live = tasks.find(tid);
    if (live != nullptr && live->span.state == TaskState::running && live->span.cpu == cpu) contradict(*live);
  }

  void switch_out(const Event& event, const CpuState& cpu, Tid tid) {
    LiveTask& live = find_or_add(tid, event, switch_->prev_comm);
    TaskSpan& span = live.span;
    settle_doubt(live);
    identify_running(live, tid, event);
    if (span.state != TaskState::running || span.cpu != event.cpu) [[unlikely]] {
      // A wakeup that hits a task which has run since the start looks like the beginning of a wait.
      const bool was_woken = !cpu.current && span.state == TaskState::runnable;
      was_woken ? forget(live) : contradict(live);
      live.woken_early = was_woken;
      span.cpu = event.cpu;
      if (!cpu.current && !cpu.blind.covers(event.time))
        begin_unseen(span, TaskState::running, cpu.blind, event.time);
    }
    if (span.state == TaskState::running) hand_out(span, event.time, Bound::seen);

    const TaskState state = switch_->states.of(event.record.integer(switch_->prev_state));
    if (state == TaskState::dead) return tasks.erase(tid);
    if (blind_.covers(event.time)) return forget(live);
    begin(span, state, event.time);
    span.preempted = state == TaskState::runnable;
    span.stack = stack_of(event);
    if (span.preempted) live.woken_early = false;
    if (!live.woken_early) span.waker = {};
    if (live.switches) ++*live.switches;
  }

  void identify_running(LiveTask& live, Tid tid, const Event& event) {
    const Task& task = *event.task;
    if (tasks.is_in_namespace() && raw(task.tid) > 0) [[unlikely]] {
      if (const Tid key = tasks.key_of(task); key != tid) {
        if (LiveTasks::is_for_notes_only(key)) retire(key);
        tasks.link(tid, task);
      }
    } else if (task.tid != tid) [[unlikely]] {
      // Outside the namespace, or so far into its exit that the kernel no longer names it.
      if (switch_->prev_comm != nullptr) live.span.task.comm = comm_in(event, switch_->prev_comm);
      return;
    }
    tasks.identify(live, task);
    if (may_be_misnamed(task)) live.span.task.comm = comm_in(event, switch_->prev_comm);
  }

  void retire(Tid key) {
    if (LiveTask* live = tasks.find(key)) settle_doubt(*live);
    tasks.erase(key);
  }

  void switch_in(const Event& event, const CpuState& cpu, Tid tid) {
    LiveTask& live = find_or_add(tid, event, switch_->next_comm);
    TaskSpan& span = live.span;
    settle_doubt(live);
    if (is_asleep(span.state) && live.woken_early) {
      // The wakeup overtook the switch that put it to sleep.
      span.state = TaskState::runnable;
    }
    if (span.state == TaskState::running) contradict(live);
    if (span.state == TaskState::runnable) span.cpu = event.cpu;
    if (span.state != TaskState::unknown) hand_out(span, event.time, Bound::seen);
    live.woken_early = live.is_unstarted = span.preempted = false;
    if (cpu.blind.covers(event.time)) return forget(live);
    begin(span, TaskState::running, event.time);
    span.cpu = event.cpu;
    span.stack = StackId::none;
  }

  void on_wakeup(const Event& event) {
    const Tid tid = tid_in(event, wake_->pid);
    if (tid == Tid::idle || (wake_->success != nullptr && event.record.integer(*wake_->success) == 0)) return;
    wake(find_or_add(tid, event, wake_->comm), event, *wake_);
  }

  void on_first_wakeup(const Event& event) {
    const Tid tid = tid_in(event, first_wake_->pid);
    if (tid == Tid::idle) return;
    LiveTask* live = tasks.find(tid);
    if (live == nullptr || !live->is_unstarted) live = &replace(tid, comm_in(event, first_wake_->comm));
    if (may_be_misnamed(live->span.task)) live->span.task.comm = comm_in(event, first_wake_->comm);
    live->is_unstarted = false;
    live->switches = 0;
    wake(*live, event, *first_wake_);
  }

  void wake(LiveTask& live, const Event& event, const WakeFields& fields) {
    TaskSpan& span = live.span;
    settle_doubt(live);
    // It was preempted on its way to sleep, and goes on waiting.
    if (span.state == TaskState::runnable && span.preempted) return;
    span.waker = {fields.source(event), event.cpu, stack_of(event), event.time, *event.task};
    if (may_be_misnamed(*event.task)) {
      if (const LiveTask* waker = find_noted(event)) span.waker.task.comm = waker->span.task.comm;
    }
    live.woken_early = span.state == TaskState::running;
    if (live.woken_early) return;
    if (blind_.covers(event.time)) return forget(live);
    if (is_asleep(span.state)) {
      hand_out(span, event.time, Bound::seen);
    } else if (span.state == TaskState::runnable) {
      contradict(live);
    }
    begin(span, TaskState::runnable, event.time);
    span.preempted = false;
    if (fields.target_cpu != nullptr)
      span.cpu = Cpu{static_cast<uint32_t>(event.record.integer(*fields.target_cpu))};
  }

  void on_fork(const Event& event) {
    const Task& child = *event.task;
    if (raw(child.tid) <= 0) return;
    const uint64_t* parent = event.record.values;
    tasks.note_fork(child, Pid{static_cast<int32_t>(parent[0])}, Tid{static_cast<int32_t>(parent[1])});
    LiveTask& live = replace(tasks.key_of(child), child.comm);
    tasks.identify(live, child);
    live.is_unstarted = true;
  }

  void on_exit(const Event& event) {
    LiveTask* live = find_noted(event);
    if (live == nullptr) return;
    live->has_exited = true;
    if (live->span.state != TaskState::running) retire(tasks.key_of(*event.task));
  }

  void on_state_note(const Event& event) {
    if (raw(event.task->tid) <= 0) return;
    const char letter = static_cast<char>(event.record.values[0]);
    const TaskState state = parse_task_state({&letter, 1});
    const uint64_t switches = event.record.values[1];
    const Tid key = tasks.key_of(*event.task);
    if (state == TaskState::dead) return;
    LiveTask& live = find_or_add(key, event, nullptr);
    TaskSpan& span = live.span;
    if (span.task.pid == Pid::unknown || has_only_notes(key)) tasks.identify(live, *event.task);

    const bool is_observed =
        observed_note_ == event.time && !blind_.covers(event.time) && !has_only_notes(key);
    const Time proven_until = is_observed ? kEndOfTime : event.time;
    if (live.proven_until != kEndOfTime && span.state == state && live.switches == switches) {
      live.proven_until = proven_until;
      return;
    }
    settle_doubt(live);
    if (!is_asleep(state)) return;
    if (span.state == TaskState::unknown) {
      begin(span, state, event.time, event.time <= replay_.observed_begin() ? Bound::edge : Bound::gap);
      if (has_only_notes(key)) span.begins = Bound::edge;
      if (is_observed) begin_unseen(span, state, blind_, event.time);
      span.preempted = false;
      span.waker = {};
      live.proven_until = proven_until;
    }
    if (span.state != state || (!is_observed && live.proven_until == kEndOfTime)) return;
    live.switches = switches;
    if (span.stack == StackId::none) span.stack = stack_of(event);
  }

  void cut_at(const Gap& gap) {
    if (!events.may_be_missing_in(gap)) return;
    if (gap.cpu != Cpu::none) {
      cut_cpu(cpu_state(gap.cpu), gap);
    } else {
      for (const Cpu cpu : replay_.info().cpus) cpu_state(cpu);
      for (CpuState& cpu : cpus) cut_cpu(cpu, gap);
    }
    // Nothing happens to a task on a CPU that is offline.
    if (gap.reason == GapReason::offline) return;
    const bool continues = blind_.covers(gap.begin);
    blind_.extend(gap.end);
    if (continues) return;
    std::vector<Tid> gone;
    for (auto& [key, live] : tasks.all()) {
      if (live.span.state == TaskState::runnable) lose_track(live, gap.begin);
      if (is_asleep(live.span.state)) live.proven_until = std::min(live.proven_until, gap.begin);
      if (live.has_exited && live.span.state == TaskState::unknown) gone.push_back(key);
    }
    for (const Tid key : gone) tasks.erase(key);
  }

  void cut_cpu(CpuState& cpu, const Gap& gap) {
    cpu.blind.extend(gap.end);
    if (cpu.current == Tid::idle) {
      hand_out(cpu.idle, gap.begin, Bound::gap);
    } else if (LiveTask* live = cpu.current ? tasks.find(*cpu.current) : nullptr) {
      if (live->span.state == TaskState::running) lose_track(*live, gap.begin);
    }
    cpu.current.reset();
  }

  Replay& replay_;
  std::optional<SwitchFields> switch_;
  std::optional<WakeFields> wake_, first_wake_;
  Blindness blind_;  // on any CPU
  Time observed_note_ = Time::min();
};

Scheduler::Scheduler(Replay& replay) : model_(std::make_unique<Model>(replay)) {}
Scheduler::~Scheduler() = default;

const SchedEvents& Scheduler::events() const { return model_->events; }
void Scheduler::skip_stacks() { model_->keeps_stacks = false; }
uint64_t Scheduler::contradictions() const { return model_->contradictions; }

void Scheduler::on_span(std::initializer_list<TaskState> states, const SpanHandler& handler) {
  for (const TaskState state : states) model_->handlers[raw(state)].push_back(handler);
}

void Scheduler::on_cpu_span(SpanHandler handler) { model_->cpu_handlers.push_back(std::move(handler)); }

void Scheduler::visit_open_spans(const SpanHandler& visit) const {
  for (const TaskSpan& span : model_->open_spans()) visit(span);
}

const TaskSpan* Scheduler::running_on(Cpu cpu) const {
  if (raw(cpu) >= model_->cpus.size()) return nullptr;
  const CpuState& state = model_->cpus[raw(cpu)];
  if (!state.current) return nullptr;
  const TaskSpan* span = *state.current == Tid::idle ? &state.idle : span_of(*state.current);
  return span != nullptr && span->state == TaskState::running && span->cpu == cpu ? span : nullptr;
}

const TaskSpan* Scheduler::span_of(Tid tid) const {
  const LiveTask* live = model_->tasks.find(tid);
  const bool is_known =
      live != nullptr && live->span.state != TaskState::unknown && live->proven_until == kEndOfTime;
  return is_known ? &live->span : nullptr;
}

}  // namespace kreel
