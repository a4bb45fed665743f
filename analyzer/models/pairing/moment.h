#pragma once

#include "analyzer/replay/stack_table.h"
#include "format/model/task.h"

namespace kreel::analyzer {

// An event, as much of it as is kept.
struct Moment {
  Time time{};
  Cpu cpu = Cpu::none;
  StackId stack = StackId::none;
  Task task;
};

// The events that found no partner.
struct Unpaired {
  uint64_t starts = 0;  // that were followed by another start, or by an end that was not theirs
  uint64_t ends = 0;
  uint64_t cut = 0;  // starts whose ends may be in a gap

  Unpaired operator-(const Unpaired& earlier) const {
    return {starts - earlier.starts, ends - earlier.ends, cut - earlier.cut};
  }
};

}  // namespace kreel::analyzer
