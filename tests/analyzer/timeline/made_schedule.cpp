#include "made_schedule.h"

#include <random>

namespace kreel::test {
namespace {

std::string name_of(int tid) { return tid == 0 ? "swapper" : "t" + std::to_string(tid); }

}  // namespace

ScheduleBuilder::ScheduleBuilder() {
  trace.declare("sched:sched_switch",
                "prev_comm:string prev_pid:s32 prev_state:s64 next_comm:string next_pid:s32");
  trace.declare("sched:sched_waking", "comm:string pid:s32");
}

ScheduleBuilder& ScheduleBuilder::at(Duration since_start, uint32_t cpu) {
  trace.at(since_start).cpu(cpu);
  return *this;
}

void ScheduleBuilder::wake(int waker, int woken, const std::vector<std::string>& functions) {
  trace.task(waker, name_of(waker))
      .stack(functions)
      .add("sched:sched_waking", {{"comm", name_of(woken)}, {"pid", woken}});
}

void ScheduleBuilder::switch_to(int from, TaskState leaves_as, int to,
                                const std::vector<std::string>& functions) {
  const int state = leaves_as == TaskState::sleeping ? 1 : leaves_as == TaskState::blocked ? 2 : 0;
  trace.task(from, name_of(from)).stack(functions);
  trace.add("sched:sched_switch", {{"prev_comm", name_of(from)},
                                   {"prev_pid", from},
                                   {"prev_state", state},
                                   {"next_comm", name_of(to)},
                                   {"next_pid", to}});
}

MadeSchedule::MadeSchedule(int steps) {
  builder.trace.options.chunk_bytes = 32 << 10;
  std::mt19937 random(7);
  Duration now{};
  std::map<int, Span> open;
  const auto enter = [&](int tid, TaskState state) {
    const Time time = TraceBuilder::kStart + now;
    if (tid == 0) return;
    if (open.contains(tid)) spans[tid].push_back({open[tid].begin, time, open[tid].state});
    open[tid] = {time, time, state};
  };
  const auto advance = [&](uint32_t cpu) {
    now += Duration{random() % 200 == 0 ? 3'000'000 : 1 + random() % 20'000};
    builder.at(now, cpu);
    event_times.push_back(TraceBuilder::kStart + now);
  };
  std::array<int, 2> running{};
  for (int step = 0; step < steps; ++step) {
    const auto cpu = static_cast<uint32_t>(random() % 2);
    // Each thread is picked half as often as the one before.
    int next = 10 + std::min(std::countr_zero(random()), 11);
    if (next == running[0] || next == running[1]) next = 0;
    if (next == running[cpu]) continue;
    if (next != 0) {
      advance(cpu);
      builder.wake(running[cpu], next);
      enter(next, TaskState::runnable);
    }
    advance(cpu);
    const TaskState leaves_as = random() % 8 == 0 ? TaskState::blocked : TaskState::sleeping;
    builder.switch_to(running[cpu], leaves_as, next);
    enter(std::exchange(running[cpu], next), leaves_as);
    enter(next, TaskState::running);
  }
  builder.trace.finish(now + Duration{1000});
}

}  // namespace kreel::test
