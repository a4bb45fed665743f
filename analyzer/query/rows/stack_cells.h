// Stacks as cells: by a number, and folded.
#pragma once

#include <unordered_map>

#include "analyzer/replay/replay.h"
#include "analyzer/results/cell.h"

namespace kreel::analyzer {

// id() and folded() return a null cell for StackId::none.
class StackCells {
 public:
  explicit StackCells(Replay& replay) : replay_(replay) {}

  // A hash of the stack's frames, so it is the same in every replay, whichever part of the trace is read.
  Cell id(StackId stack);
  // "outermost;...;innermost". Valid until the next call.
  Cell folded(StackId stack);

 private:
  Replay& replay_;
  std::vector<uint64_t> hashes_;  // by StackId; 0 until known
  std::unordered_map<StackId, std::string> texts_;
  size_t text_bytes_ = 0;
};

// Combines `value` into `hash`, so that every bit of both affects the whole result.
constexpr uint64_t mix(uint64_t hash, uint64_t value) {
  for (const uint64_t part : {value, uint64_t{1}}) {
    hash = (hash ^ part) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  return hash;
}

}  // namespace kreel::analyzer
