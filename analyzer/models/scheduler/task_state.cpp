#include "analyzer/models/scheduler/task_state.h"

namespace kreel::analyzer {

std::string_view to_string(TaskState state) {
  constexpr std::array<std::string_view, kTaskStates> kNames{"unknown", "running", "runnable", "S",
                                                             "D",       "I",       "T",        "dead"};
  return kNames[raw(state)];
}

TaskState parse_task_state(std::string_view letters) {
  // A task that is preempted on its way to sleep stays runnable, and old kernels print that as "S+".
  if (letters.ends_with('+')) return TaskState::runnable;
  // Bits without a name come last, in hex.
  letters = letters.substr(0, letters.find("0x"));
  const auto has = [&](std::string_view any) { return letters.find_first_of(any) != std::string_view::npos; };
  if (has("ZXx")) return TaskState::dead;
  // Before Linux 4.14 an idle kernel thread is "D|N".
  if (has("INP")) return TaskState::idle;
  if (has("Tt")) return TaskState::stopped;
  if (has("D")) return TaskState::blocked;
  if (has("S")) return TaskState::sleeping;
  return has("RW") ? TaskState::runnable : TaskState::unknown;
}

SwitchStates::SwitchStates(const EventType& sched_switch) : label_(sched_switch, "prev_state") {}

TaskState SwitchStates::decode(uint64_t prev_state) const {
  if (label_.exists()) return parse_task_state(label_.of(prev_state));
  // Every kernel agrees on these three.
  constexpr std::array kShared{TaskState::runnable, TaskState::sleeping, TaskState::blocked};
  return prev_state < kShared.size() ? kShared[prev_state] : TaskState::unknown;
}

}  // namespace kreel::analyzer
