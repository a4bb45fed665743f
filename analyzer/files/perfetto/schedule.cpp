#include "analyzer/files/perfetto/schedule.h"

#include "format/base/printable.h"
#include "format/system/kernel/common_flags.h"

namespace kreel::analyzer::perfetto {
namespace {

constexpr size_t kMostBundledBytes = 128 << 10;
// The pid of the made-up "[unknown]" process, which has a thread for each CPU. Real pids are always lower.
constexpr int32_t kUnknownPid = 1 << 22;
constexpr int64_t kSleeping = 1;

int32_t priority_in(const Event& event, const Field* field) {
  return field != nullptr ? static_cast<int32_t>(event.record.integer(*field)) : 0;
}

}  // namespace

Schedule::Schedule(Replay& replay, const EventType& switches, PacketStream& stream, Tracks& tracks)
    : replay_(replay), selection_(replay.selection()), switches_(switches), stream_(stream), tracks_(tracks) {
  // A switch must be known by the time that the scheduler ends a slice with it.
  replay.on_first(
      switches, [this, state = switches.find_integer("prev_state"), prev = switches.find_integer("prev_prio"),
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
  Waker waker = span.waker;
  // A wakeup can come just before its task has left the CPU. Perfetto would ignore it, and show a sleep.
  if (waker.time < span.begin && span.begin < span.end) waker.time = span.begin + Duration{1};
  if (waker.cpu == Cpu::none || !selection_.range.contains(waker.time) || !selection_.has_task(span.task))
    return;
  // By WakeSource.
  constexpr std::array<uint32_t, 4> kFlags{0, 0, common_flags::kSoftIrq, common_flags::kHardIrq};
  const uint32_t flags = kFlags[raw(waker.source)];
  if (flags != 0 && selection_.has_cpu(waker.cpu)) {
    // Perfetto drops the wakeups that come before a CPU's first switch.
    CpuState& cpu = cpus_[waker.cpu];
    const Time start = std::max(replay_.origin(), selection_.range.begin);
    if (cpu.first_switch > start) write_switch(cpu, start, {}, {});
    cpu.wakeups.push_back({waker.time, span.task, span.cpu, flags});
    bundled_bytes_ += sizeof(InterruptWakeup);
    return;
  }
  if (flags == 0) tracks_.introduce(waker.task, waker.time);
  write_event(cpus_[waker.cpu], waker.time, flags == 0 ? waker.task.tid : Tid::idle, [&](Message& event) {
    {
      Message waking(event, ftrace_event::kSchedWaking);
      add_text(waking, sched_waking::kComm, span.task.comm.view());
      waking.add_int32(sched_waking::kPid, raw(span.task.tid));
      waking.add_int32(sched_waking::kSuccess, 1);
      if (span.cpu != Cpu::none) waking.add_uint32(sched_waking::kTargetCpu, raw(span.cpu));
    }
    if (waker.source != WakeSource::unknown) event.add_uint32(ftrace_event::kCommonFlags, flags);
  });
}

void Schedule::switch_to(CpuState& cpu, Time time, const Runner& next) {
  const Runner prev = std::exchange(cpu.runner, next);
  if (prev.task.tid == Tid::idle && next.task.tid == Tid::idle) return;
  write_switch(cpu, time, prev, next);
}

void Schedule::write_switch(CpuState& cpu, Time time, const Runner& prev, const Runner& next) {
  cpu.first_switch = std::min(cpu.first_switch, time);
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

// The fast path of Perfetto's parser expects the time, the pid and the content, in that order.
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

// Perfetto recognises a wakeup from an interrupt only in this compact form. Otherwise it shows the
// interrupted task as the waker.
void Schedule::write_wakeups(Message& bundle, std::vector<InterruptWakeup> wakeups) {
  std::ranges::stable_sort(wakeups, {}, &InterruptWakeup::time);
  Message compact(bundle, ftrace_bundle::kCompactSched);
  const auto add_column = [&](uint32_t tag, auto value_of) {
    protozero::packed_field_int64 column(compact, tag);
    for (const InterruptWakeup& wakeup : wakeups) column.add_element(value_of(wakeup));
  };
  StringNumbers names;
  const auto name_of = [&](const InterruptWakeup& wakeup) {
    const auto add = [&](uint64_t, const std::string& name) {
      compact.add_string(compact_sched::kInternTable, name);
    };
    return static_cast<int64_t>(names.of(printable(wakeup.task.comm.view()), add)) - 1;
  };
  std::ranges::for_each(wakeups, name_of);
  Time last{};
  add_column(compact_sched::kWakingTimestamp,
             [&](auto& wakeup) { return (wakeup.time - std::exchange(last, wakeup.time)).count(); });
  add_column(compact_sched::kWakingPid, [](auto& wakeup) { return raw(wakeup.task.tid); });
  add_column(compact_sched::kWakingTargetCpu,
             [](auto& wakeup) { return wakeup.target != Cpu::none ? raw(wakeup.target) : 0; });
  add_column(compact_sched::kWakingPrio, [](auto&) { return 0; });
  add_column(compact_sched::kWakingCommIndex, name_of);
  add_column(compact_sched::kWakingCommonFlags, [](auto& wakeup) { return wakeup.flags; });
}

void Schedule::write_bundles() {
  for (auto& [cpu, state] : cpus_) {
    if (state.events.empty() && state.wakeups.empty()) continue;
    std::string bundle = std::exchange(state.events, {});
    Message message(bundle);
    message.add_uint32(ftrace_bundle::kCpu, raw(cpu));
    if (!state.wakeups.empty()) write_wakeups(message, std::exchange(state.wakeups, {}));
    stream_.add_encoded(std::nullopt, trace_packet::kFtraceEvents, bundle);
  }
  bundled_bytes_ = 0;
}

Warnings Schedule::finish() {
  Warnings warnings = slices_->finish();
  for (const Cpu cpu : replay_.info().cpus) {
    if (selection_.has_cpu(cpu) && replay_.info().sees_cpu(switches_, cpu))
      fill_with_unknown(cpu, std::min(selection_.range.end, replay_.status().end));
  }
  write_bundles();
  return warnings;
}

}  // namespace kreel::analyzer::perfetto
