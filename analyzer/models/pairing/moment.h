#pragma once

#include "analyzer/replay/stack_table.h"
#include "format/model/task.h"

namespace kreel::analyzer {

// The parts of an event that are kept after it has been delivered.
struct Moment {
  Time time{};
  Cpu cpu = Cpu::none;
  StackId stack = StackId::none;
  Task task;
};

// Counts the events that could not be paired.
struct Unpaired {
  uint64_t starts = 0;  // starts followed by another start, or by an end that did not match
  uint64_t ends = 0;
  uint64_t cut = 0;  // starts whose ends may be in a gap

  Unpaired operator-(const Unpaired& earlier) const {
    return {starts - earlier.starts, ends - earlier.ends, cut - earlier.cut};
  }
};

}  // namespace kreel::analyzer
