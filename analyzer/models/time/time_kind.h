// The kinds of time that a task can spend, and the kernel functions that mark each.
#pragma once

#include <optional>

#include "analyzer/models/scheduler/task_state.h"
#include "analyzer/results/call_stack.h"

namespace kreel::analyzer {

enum class TimeKind : uint8_t {
  on_cpu,
  interrupt,
  steal,
  cpu_wait,
  throttled,
  disk,
  io_limit,
  writeback,
  journal,
  reclaim,
  compaction,
  memory_limit,
  page_fault,
  kernel_lock,
  user_lock,
  file_lock,
  frozen,
  network,
  pipe,
  child,
  idle,
  stopped,
  unknown,
};
inline constexpr size_t kTimeKinds = 23;

// The name in JSON, which scripts rely on: "cpu-wait".
std::string_view to_string(TimeKind kind);
// Whether the task was held up. A wait for a socket, a pipe or a child may be how it waits for work.
constexpr bool is_loss(TimeKind kind) { return kind > TimeKind::on_cpu && kind <= TimeKind::frozen; }
constexpr bool is_lock(TimeKind kind) { return kind >= TimeKind::kernel_lock && kind <= TimeKind::file_lock; }

// From a CPU sample's stack if the task is running, and from where it sleeps if it is asleep.
TimeKind kind_by_stack(TaskState state, const CallStack& stack);
// What the stack of the waker adds, for a sleep that its own stack does not explain. A signal gives
// `user_lock`.
std::optional<TimeKind> kind_by_waker(TaskState state, const CallStack& waker_stack);

}  // namespace kreel::analyzer
