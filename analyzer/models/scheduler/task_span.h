// A stretch of time for which the trace proves that one task was in one state.
#pragma once

#include "analyzer/models/scheduler/task_state.h"
#include "analyzer/replay/stack_table.h"
#include "format/model/task.h"

namespace kreel::analyzer {

// Why a span begins or ends where it does. Unless both ends are `seen`, its duration is a lower bound.
enum class Bound : uint8_t {
  seen,  // the change of state is in the trace
  edge,  // the state reaches beyond the trace, or beyond the time replayed so far
  gap,   // events are missing there
};

enum class WakeSource : uint8_t { unknown, task, softirq, interrupt };

struct Waker {
  WakeSource source = WakeSource::unknown;
  Cpu cpu = Cpu::none;
  StackId stack = StackId::none;
  Time time{};
  Task task;  // the task on that CPU. It caused the wakeup only if the source is `task`.
};

// Identifies a task for its whole life, through renames, and is never reused as tids are. Counts from 1;
// every CPU's idle task has 0.
enum class TaskSerial : uint64_t { idle = 0 };

struct TaskSpan {
  Task task;  // the pid is unknown until a note names the task or it leaves a CPU
  TaskSerial serial{};
  Time begin{};
  Time end{};
  TaskState state = TaskState::unknown;
  Bound begins = Bound::seen;
  Bound ends = Bound::edge;
  bool preempted = false;  // runnable because it lost its CPU, and not because it was woken
  // Recorded because it was long, while shorter ones were not. So it must stay out of means and percentiles.
  bool is_picked = false;
  bool in_scope = true;  // false for a task outside the recording's target
  // The CPU that it runs on, or last ran on if asleep. If runnable, the one that it got or should get next.
  Cpu cpu = Cpu::none;
  StackId stack = StackId::none;  // where it last left a CPU; none while it runs
  Waker waker;                    // what ended a sleep, or began a wait for a CPU

  Duration duration() const { return elapsed(begin, end); }
  bool is_whole() const { return begins == Bound::seen && ends == Bound::seen; }
};

}  // namespace kreel::analyzer
