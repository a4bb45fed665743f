#pragma once

#include "analyzer/models/pairing/moment.h"
#include "analyzer/models/scheduler/task_span.h"

namespace kreel::analyzer {

// What is measured: a system call, a device's stage, a step of a chain.
enum class SubjectId : uint32_t {};

// One latency. It belongs to the task of its start.
struct Measurement {
  SubjectId subject{};
  Moment start;
  Time end{};
  Cpu end_cpu = Cpu::none;
  StackId end_stack = StackId::none;
  // Set if the scheduler model supplied the task, whose pid and birth time may not be known yet.
  TaskSerial serial = TaskSerial::idle;
  const Waker* waker = nullptr;
  uint64_t tag = 0;        // a value that the subclass keeps for outlier_cells()
  bool is_picked = false;  // as in TaskSpan
  bool is_lower_bound = false;

  Duration duration() const { return elapsed(start.time, end); }
};

}  // namespace kreel::analyzer
