#include "analyzer/export/perfetto/schedule.h"

#include "format/kernel/common_flags.h"

namespace kreel::perfetto {
namespace {

constexpr size_t kMostBundledBytes = 128 << 10;
// The kernel gives out no id from here on. The process has a thread for each CPU.
constexpr int32_t kUnknownPid = 1 << 22;
constexpr int64_t kSleeping = 1;

int32_t priority_in(const Event& event, const Field* field) {
  return field != nullptr ? static_cast<int32_t>(event.record.integer(*field)) : 0;
}

}  // namespace

Schedule::Schedule(Replay& replay, const EventType& switches, PacketStream& stream, Tracks& tracks)
    : replay_(replay), selection_(replay.selection()), switches_(switches), stream_(stream), tracks_(tracks) {
  // Before the scheduler subscribes, so that a switch is known by the time that it ends a slice.
  replay.on(switches,
            [this, state = switches.find_integer("prev_state"), prev = switches.find_integer("prev_prio"),
             next = switches.find_integer("next_prio")](const Event& event) {
              cpus_[event.cpu].last_switch = {event.time, event.record.signed_integer(*state),
                                              priority_in(event, prev), priority_in(event, next)};
            });
  slices_.emplace(replay, false, [this](const TaskSpan& span) { add(span); }, Slices::Tasks::all);
}

void Schedule::add(const TaskSpan& span) {
  if (span.state == TaskState::running) add_run(span);
  if (span.state == TaskState::runnable && !span.preempted) add_wakeup(span);
  if (bundled_bytes_ >= kMostBundledBytes) write_bundles();
}

void Schedule::add_run(const TaskSpan& span) {
  fill_with_unknown(span.cpu, span.begin);
  CpuState& cpu = cpus_[span.cpu];
  cpu.known_until = span.end;
  if (span.serial == TaskSerial::idle || !selection_.has_task(span.task))
    return switch_to(cpu, span.begin, {});
  tracks_.introduce(span.task, span.begin);
  const LastSwitch& last = cpu.last_switch;
  const bool has_switched_out = last.time > span.begin || span.ends == Bound::seen;
  switch_to(cpu, span.begin,
            {span.task, has_switched_out ? last.prev_priority : last.next_priority,
             span.ends == Bound::seen ? last.prev_state : 0});
}

void Schedule::fill_with_unknown(Cpu cpu, Time until) {
  CpuState& state = cpus_[cpu];
  const Time since = std::max({state.known_until, replay_.origin(), selection_.range.begin});
  if (since >= until) return;
  Task unknown{.pid = Pid{kUnknownPid}, .tid = Tid{kUnknownPid}, .comm = Comm("[unknown]")};
  tracks_.introduce(unknown, since);
  unknown.tid = Tid{kUnknownPid + 1 + static_cast<int32_t>(raw(cpu))};
  tracks_.introduce(unknown, since);
  switch_to(state, since, {.task = unknown, .end_state = kSleeping});
}

void Schedule::add_wakeup(const TaskSpan& span) {
  const Waker& waker = span.waker;
  if (waker.cpu == Cpu::none || !selection_.range.contains(waker.time) || !selection_.has_task(span.task))
    return;
  tracks_.introduce(waker.task, waker.time);
  write_event(cpus_[waker.cpu], waker.time, waker.task.tid, [&](Message& event) {
    {
      Message waking(event, ftrace_event::kSchedWaking);
      add_text(waking, sched_waking::kComm, span.task.comm.view());
      waking.add_int32(sched_waking::kPid, raw(span.task.tid));
      waking.add_int32(sched_waking::kSuccess, 1);
      if (span.cpu != Cpu::none) waking.add_uint32(sched_waking::kTargetCpu, raw(span.cpu));
    }
    // By WakeSource.
    constexpr std::array<uint32_t, 4> kFlags{0, 0, common_flags::kSoftIrq, common_flags::kHardIrq};
    if (waker.source != WakeSource::unknown)
      event.add_uint32(ftrace_event::kCommonFlags, kFlags[raw(waker.source)]);
  });
}

void Schedule::switch_to(CpuState& cpu, Time time, const Runner& next) {
  const Runner prev = std::exchange(cpu.runner, next);
  if (prev.task.tid == Tid::idle && next.task.tid == Tid::idle) return;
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
  for (const Cpu cpu : replay_.info().cpus) {
    if (selection_.has_cpu(cpu) && replay_.info().sees_cpu(switches_, cpu))
      fill_with_unknown(cpu, std::min(selection_.range.end, replay_.status().end));
  }
  write_bundles();
  return warnings;
}

}  // namespace kreel::perfetto
