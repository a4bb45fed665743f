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
  // These two only in the kernel. The site is the same for all samples in one call of a function.
  StackId stack = StackId::none;
  StackId site = StackId::none;
};

// The state of each CPU, made when the CPU is first heard of.
template <typename State>
State& state_of(std::vector<State>& states, Cpu cpu) {
  if (raw(cpu) >= states.size()) states.resize(raw(cpu) + size_t{1});
  return states[raw(cpu)];
}

}  // namespace kreel::analyzer
