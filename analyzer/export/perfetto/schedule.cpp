#include "analyzer/export/perfetto/schedule.h"

namespace kreel::perfetto {
namespace {

constexpr size_t kMostBundledBytes = 128 << 10;

int32_t priority_in(const Event& event, const Field* field) {
  return field != nullptr ? static_cast<int32_t>(event.record.integer(*field)) : 0;
}

}  // namespace

Schedule::Schedule(Replay& replay, const EventType& switches, PacketStream& stream, Tracks& tracks)
    : range_(replay.selection().range), stream_(stream), tracks_(tracks) {
  // Before the scheduler subscribes, so that a switch is known by the time that it ends a slice.
  replay.on(switches,
            [this, state = switches.find_integer("prev_state"), prev = switches.find_integer("prev_prio"),
             next = switches.find_integer("next_prio")](const Event& event) {
              cpus_[event.cpu].last_switch = {event.time, event.record.signed_integer(*state),
                                              priority_in(event, prev), priority_in(event, next)};
            });
  slices_.emplace(replay, false, [this](const TaskSpan& span) { add(span); });
}

void Schedule::add(const TaskSpan& span) {
  if (span.serial == TaskSerial::idle) return;
  if (span.state == TaskState::running) add_run(span);
  if (span.state == TaskState::runnable && !span.preempted) add_wakeup(span);
  if (bundled_bytes_ >= kMostBundledBytes) write_bundles();
}

void Schedule::add_run(const TaskSpan& span) {
  tracks_.introduce(span.task, span.begin);
  CpuState& cpu = cpus_[span.cpu];
  const LastSwitch& last = cpu.last_switch;
  const bool has_switched_out = last.time > span.begin || span.ends == Bound::seen;
  const Runner next{span.task, has_switched_out ? last.prev_priority : last.next_priority,
                    span.ends == Bound::seen ? last.prev_state : 0, span.end, span.ends == Bound::edge};
  if (cpu.runner && cpu.runner->end < span.begin) {
    write_switch(cpu, cpu.runner->end, *cpu.runner, {});
    cpu.runner.reset();
  }
  write_switch(cpu, span.begin, cpu.runner.value_or(Runner{}), next);
  cpu.runner = next;
}

void Schedule::add_wakeup(const TaskSpan& span) {
  const Waker& waker = span.waker;
  if (waker.cpu == Cpu::none || !range_.contains(waker.time)) return;
  tracks_.introduce(waker.task, waker.time);
  write_event(cpus_[waker.cpu], waker.time, waker.task.tid, [&](Message& event) {
    {
      Message waking(event, ftrace_event::kSchedWaking);
      add_text(waking, sched_waking::kComm, span.task.comm.view());
      waking.add_int32(sched_waking::kPid, raw(span.task.tid));
      waking.add_int32(sched_waking::kSuccess, 1);
      if (span.cpu != Cpu::none) waking.add_uint32(sched_waking::kTargetCpu, raw(span.cpu));
    }
    constexpr std::array<uint32_t, 4> kFlags{0, 0, 0x10, 0x08};  // the kernel's, by WakeSource
    if (waker.source != WakeSource::unknown)
      event.add_uint32(ftrace_event::kCommonFlags, kFlags[raw(waker.source)]);
  });
}

void Schedule::write_switch(CpuState& cpu, Time time, const Runner& prev, const Runner& next) {
  write_event(cpu, time, prev.task.tid, [&](Message& event) {
    Message change(event, ftrace_event::kSchedSwitch);
    add_text(change, sched_switch::kPrevComm, prev.task.comm.view());
    change.add_int32(sched_switch::kPrevPid, raw(prev.task.tid));
    change.add_int32(sched_switch::kPrevPrio, prev.priority);
    change.add_int64(sched_switch::kPrevState, prev.end_state);
    add_text(change, sched_switch::kNextComm, next.task.comm.view());
    change.add_int32(sched_switch::kNextPid, raw(next.task.tid));
    change.add_int32(sched_switch::kNextPrio, next.priority);
  });
}

// Perfetto's quick way through an event expects the time, the pid and the content, in that order.
template <typename Fill>
void Schedule::write_event(CpuState& cpu, Time time, Tid tid, Fill fill) {
  const size_t before = cpu.events.size();
  {
    Message bundle(cpu.events);
    Message event(bundle, ftrace_bundle::kEvent);
    event.add_int64(ftrace_event::kTimestamp, to_ns(time));
    event.add_int32(ftrace_event::kPid, std::max(raw(tid), 0));
    fill(event);
  }
  bundled_bytes_ += cpu.events.size() - before;
}

void Schedule::write_bundles() {
  for (auto& [cpu, state] : cpus_) {
    if (state.events.empty()) continue;
    std::string bundle = std::exchange(state.events, {});
    Message(bundle).add_uint32(ftrace_bundle::kCpu, raw(cpu));
    stream_.add_encoded(std::nullopt, trace_packet::kFtraceEvents, bundle);
  }
  bundled_bytes_ = 0;
}

std::vector<std::string> Schedule::finish() {
  std::vector<std::string> warnings = slices_->finish();
  for (auto& [cpu, state] : cpus_) {
    if (state.runner && !state.runner->is_ongoing) write_switch(state, state.runner->end, *state.runner, {});
  }
  write_bundles();
  return warnings;
}

}  // namespace kreel::perfetto
