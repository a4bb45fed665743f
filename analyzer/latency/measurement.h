#pragma once

#include "analyzer/sched/task_span.h"

namespace kreel {

// An event, as much of it as is kept.
struct Moment {
  Time time{};
  Cpu cpu = Cpu::none;
  StackId stack = StackId::none;
  Task task;
};

// What is measured: a system call, a device's stage, a step of a chain.
enum class SubjectId : uint32_t {};

// One latency. It belongs to the task of its start.
struct Measurement {
  SubjectId subject{};
  Moment start;
  Time end{};
  Cpu end_cpu = Cpu::none;
  StackId end_stack = StackId::none;
  // Where the scheduler model knows the task, which may then not yet have its pid and birth.
  TaskSerial serial = TaskSerial::idle;
  const Waker* waker = nullptr;
  uint64_t tag = 0;  // the analysis's own, for its cells of an outlier

  Duration duration() const { return elapsed(start.time, end); }
};

// What could not be measured.
struct Unpaired {
  uint64_t starts = 0;  // that were followed by another start, or by an end that was not theirs
  uint64_t ends = 0;
  uint64_t cut = 0;  // starts whose ends may be in a gap
};

}  // namespace kreel
