#include "analyzer/models/scheduler/scheduler.h"

#include "analyzer/models/scheduler/scheduler_model.h"

namespace kreel::analyzer {

Scheduler::Model::Model(Replay& replay) : events(replay.info()), tasks(replay.info()), replay_(replay) {
  if (!events.switches_on_all_cpus) blind_.hide_machine();
  subscribe_to_events();
  subscribe_to_notes();
  subscribe_to_waits();
  blind_.watch(replay, {events.switches, events.wakeups, events.first_wakeups},
               [this](const Gap& gap) { cut_at(gap); });
  replay.on_gap([this](const Gap& gap) {
    if (gap.is_between_files()) retire_all(gap.begin);
  });
}

void Scheduler::Model::retire_all(Time time) {
  std::vector<std::pair<TaskSerial, Tid>> all;
  for (const auto& [key, live] : tasks.all()) all.emplace_back(live.span.serial, key);
  std::ranges::sort(all);
  for (const auto& [serial, key] : all) {
    lose_track(*tasks.find(key), time);
    tasks.erase(key);
  }
}

void Scheduler::Model::cut_at(const Gap& gap) {
  const bool is_lower = is_lower_level(gap.reason);
  if (is_lower) {
    const bool continues = is_at_lower_level(gap.begin);
    lower_level_ = {continues ? lower_level_.begin : gap.begin, gap.end};
    picked_block_ = std::max(continues ? picked_block_ : Duration::zero(),
                             gap.reason == GapReason::long_waits ? gap.thresholds.wait : Duration::max());
  }
  for (const Cpu cpu : BlindSpots::hidden_cpus(gap, cpus.size())) cut_cpu(cpus[raw(cpu)], gap);
  // If the gap continues an earlier one, the tasks' spans have been cut already.
  if (!BlindSpots::hides_machine(gap) || blind_.hides(gap.begin)) return;
  std::vector<Tid> gone;
  for (auto& [key, live] : tasks.all()) {
    // At a lower level, a long wait may yet say how a wait for a CPU went on.
    if (live.span.state == TaskState::runnable && !is_lower) lose_track(live, gap.begin);
    if (is_asleep(live.span.state) || live.span.state == TaskState::runnable)
      live.proven_until = std::min(live.proven_until, gap.begin);
    if (live.has_exited && live.span.state == TaskState::unknown) gone.push_back(key);
  }
  for (const Tid key : gone) tasks.erase(key);
}

void Scheduler::Model::cut_cpu(CpuState& cpu, const Gap& gap) {
  if (cpu.current == Tid::idle) {
    hand_out(cpu.idle, gap.begin, Bound::gap);
  } else if (LiveTask* live = cpu.current ? tasks.find(*cpu.current) : nullptr) {
    if (live->span.state == TaskState::running) lose_track(*live, gap.begin);
  }
  cpu.current.reset();
}

std::vector<TaskSpan> Scheduler::Model::open_spans() {
  std::vector<TaskSpan> spans;
  for (const auto& [key, live] : tasks.all()) {
    if (live.span.state == TaskState::unknown) continue;
    TaskSpan& span = spans.emplace_back(live.span);
    span.end = std::max(span.begin, std::min(live.proven_until, replay_.observed_end()));
    // A task that is known only from notes ends at its last note, which counts as the trace's edge.
    const bool is_noted_now =
        is_at_lower_level(replay_.observed_end()) && live.proven_until > lower_level_.begin;
    const bool was_cut = live.proven_until < replay_.observed_end() && !has_only_notes(key) && !is_noted_now;
    span.ends = was_cut ? Bound::gap : Bound::edge;
    if (is_asleep(span.state)) span.waker = {};
  }
  std::ranges::sort(spans, {}, &TaskSpan::serial);
  return spans;
}

Scheduler::Scheduler(Replay& replay) : model_(std::make_unique<Model>(replay)) {}
Scheduler::~Scheduler() = default;

const SchedEvents& Scheduler::events() const { return model_->events; }
void Scheduler::keep_stacks() { model_->keeps_stacks = true; }
Scheduler::Contradictions Scheduler::contradictions() const { return model_->contradictions; }

void Scheduler::on_span(std::initializer_list<TaskState> states, const SpanHandler& handler) {
  for (const TaskState state : states) model_->handlers[raw(state)].push_back(handler);
}

void Scheduler::on_cpu_span(SpanHandler handler) { model_->cpu_handlers.push_back(std::move(handler)); }

void Scheduler::on_sampled_run(SpanHandler handler) {
  model_->sampled_run_handlers.push_back(std::move(handler));
}

void Scheduler::visit_open_spans(const SpanHandler& visit) const {
  for (const TaskSpan& span : model_->open_spans()) visit(span);
}

void Scheduler::visit_open_idle_spans(const SpanHandler& visit) const {
  for (const Cpu cpu : model_->replay().info().cpus) {
    const TaskSpan* running = running_on(cpu);
    if (running == nullptr || running->serial != TaskSerial::idle) continue;
    TaskSpan idle = *running;
    idle.end = std::max(idle.begin, model_->replay().observed_end());
    idle.ends = Bound::edge;
    visit(idle);
  }
}

Time Scheduler::last_seen_idle(Cpu cpu) const {
  if (raw(cpu) >= model_->cpus.size()) return {};
  const Model::CpuState& state = model_->cpus[raw(cpu)];
  return std::max(state.idle.end, state.sampled_idle);
}

const TaskSpan* Scheduler::running_on(Cpu cpu) const {
  if (raw(cpu) >= model_->cpus.size()) return nullptr;
  const Model::CpuState& state = model_->cpus[raw(cpu)];
  if (!state.current) return nullptr;
  const TaskSpan* span = &state.idle;
  if (*state.current != Tid::idle) {
    const LiveTask* live = model_->tasks.find(*state.current);
    if (live == nullptr || live->proven_until != kEndOfTime) return nullptr;
    span = &live->span;
  }
  return span->state == TaskState::running && span->cpu == cpu ? span : nullptr;
}

}  // namespace kreel::analyzer
