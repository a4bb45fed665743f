#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "analyzer/replay/event_text/field_label.h"

namespace kreel::analyzer {

enum class TaskState : uint8_t {
  unknown,
  running,   // on a CPU
  runnable,  // waiting for one
  sleeping,  // S
  blocked,   // D
  idle,      // I and P: a kernel thread with nothing to do. It is not blocked.
  stopped,   // T and t
  dead,
};
inline constexpr size_t kTaskStates = 8;

constexpr bool is_asleep(TaskState state) {
  return state >= TaskState::sleeping && state <= TaskState::stopped;
}

// "running", "runnable", "S", "D", "I", "T".
std::string_view to_string(TaskState state);

// From the kernel's letters, as in /proc or a print format: "D", "R+", "D|K". "R" is runnable.
TaskState parse_task_state(std::string_view letters);

// Decodes sched_switch's prev_state, whose values differ between kernels.
class SwitchStates {
 public:
  explicit SwitchStates(const EventType& sched_switch);

  TaskState of(uint64_t prev_state) {
    if (prev_state >= known_.size()) return decode(prev_state);
    std::optional<TaskState>& known = known_[prev_state];
    if (!known) known = decode(prev_state);
    return *known;
  }

 private:
  TaskState decode(uint64_t prev_state) const;

  FieldLabel label_;
  std::array<std::optional<TaskState>, 8192> known_{};
};

}  // namespace kreel::analyzer
