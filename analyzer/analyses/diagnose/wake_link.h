#pragma once

#include <string>

#include "analyzer/models/scheduler/task_span.h"
#include "analyzer/results/call_stack.h"

namespace kreel::analyzer {

// One step in a chain of wakers: a task slept, and something woke it.
struct WakeLink {
  Task sleeper;
  TaskState state = TaskState::unknown;
  Duration slept{};
  CallStack sleeper_stack;
  Time woken{};
  WakeSource source = WakeSource::unknown;
  Task waker;  // only if the source is a task
  CallStack waker_stack;
};

// "reader (12) slept 300 ms in read_thing (state D), until writer (13) woke it from write_thing"
std::string describe(const WakeLink& link);

}  // namespace kreel::analyzer
