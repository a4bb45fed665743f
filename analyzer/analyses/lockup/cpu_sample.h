#pragma once

#include "analyzer/replay/stack_table.h"
#include "format/model/task.h"

namespace kreel::analyzer {

// What a CPU was doing when a timer or an NMI interrupted it.
struct CpuSample {
  Time time{};
  Cpu cpu{};
  const Task* task = nullptr;
  bool in_kernel = false;
  // These two are set only in the kernel. `site` is the same for samples with the same function and callers.
  StackId stack = StackId::none;
  StackId site = StackId::none;
};

// Returns a CPU's entry in `states`, and creates it on first use.
template <typename State>
State& state_of(std::vector<State>& states, Cpu cpu) {
  if (raw(cpu) >= states.size()) states.resize(raw(cpu) + size_t{1});
  return states[raw(cpu)];
}

}  // namespace kreel::analyzer
