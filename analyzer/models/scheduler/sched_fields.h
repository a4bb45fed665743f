// The fields of the scheduler's tracepoints, resolved once. Private to this folder.
#pragma once

#include <array>
#include <bit>

#include "analyzer/models/scheduler/task_span.h"
#include "analyzer/replay/replay.h"
#include "format/system/kernel/common_flags.h"

namespace kreel::analyzer {

struct SwitchFields {
  explicit SwitchFields(const EventType& type)
      : prev_pid(*type.find_integer("prev_pid")),
        prev_state(*type.find_integer("prev_state")),
        next_pid(*type.find_integer("next_pid")),
        prev_comm(type.find_text("prev_comm")),
        next_comm(type.find_text("next_comm")),
        states(type) {}

  FieldsRead all() const { return {&prev_pid, &prev_state, &next_pid, prev_comm, next_comm}; }

  const Field &prev_pid, &prev_state, &next_pid;
  const Field *prev_comm, *next_comm;
  SwitchStates states;
};

struct WakeFields {
  WakeFields(const EventType& type, bool in_waker)
      : pid(*type.find_integer("pid")),
        comm(type.find_text("comm")),
        target_cpu(type.find_integer("target_cpu")),
        success(type.find_integer("success")),
        flags(type.find_integer("common_flags")),
        runs_in_waker(in_waker) {}

  WakeSource source(const Event& event) const {
    const uint64_t bits = flags != nullptr ? event.record.integer(*flags) : 0;
    if ((bits & (common_flags::kHardIrq | common_flags::kNmi)) != 0)
      return runs_in_waker ? WakeSource::interrupt : WakeSource::unknown;
    if ((bits & common_flags::kSoftIrq) != 0) return WakeSource::softirq;
    return event.task->tid == Tid::idle ? WakeSource::unknown : WakeSource::task;
  }

  FieldsRead all() const { return {&pid, comm, target_cpu, success, flags}; }

  const Field& pid;
  const Field *comm, *target_cpu, *success, *flags;
  bool runs_in_waker;
};

inline Tid tid_in(const Event& event, const Field& field) {
  return Tid{static_cast<int32_t>(event.record.integer(field) & INT32_MAX)};
}

inline Comm comm_in(const Event& event, const Field* field) {
  return field != nullptr ? Comm(event.record.text(*field)) : Comm();
}

// Newer kernels name a kernel thread before the fork and report no rename, so the trace has it under the name
// of its parent, kthreadd. The fields of the scheduler's events have the right name.
inline bool may_be_misnamed(const Task& task) {
  constexpr auto kParent = std::bit_cast<Comm>(std::array<char, sizeof(Comm)>{"kthreadd"});
  return task.comm == kParent || task.comm == Comm();
}

}  // namespace kreel::analyzer
