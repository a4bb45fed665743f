// How often each stack was seen during one lockup.
#pragma once

#include <cstdint>
#include <vector>

#include "analyzer/replay/stack_table.h"
#include "analyzer/results/call_stack.h"

namespace kreel::analyzer {

class Replay;

class StackTally {
 public:
  void add(StackId stack);
  void clear();
  uint64_t samples() const { return samples_; }

  struct Dominant {
    CallStack stack;
    uint64_t samples = 0;
  };
  // Returns the most common stack. Stacks with the same functions count as one, whatever their offsets.
  Dominant dominant(Replay& replay) const;

 private:
  struct Entry {
    StackId stack;
    uint64_t count;
  };
  std::vector<Entry> entries_;
  uint64_t samples_ = 0;
};

}  // namespace kreel::analyzer
