// Weighed stacks, merged by their common callers. It knows nothing of how it is drawn.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "analyzer/results/call_stack.h"
#include "analyzer/results/path_tree.h"

namespace kreel::analyzer {

enum class FrameOrigin : uint8_t {
  user,
  kernel,
  label,  // no function: a task, a CPU or a state
};

// Its text is the trace's raw bytes.
struct FlameFrame {
  std::string name;
  std::string module;
  FrameOrigin origin = FrameOrigin::label;
};

// Nodes are numbered from the root, and a parent comes before its children.
class FlameTree {
 public:
  static constexpr uint32_t kRoot = PathTree::kRoot;

  std::vector<FlameFrame> frames{{"all"}};  // each distinct one once

  uint32_t size() const { return paths_.size(); }
  uint32_t parent(uint32_t node) const { return paths_.parent(node); }
  // A position in `frames`.
  uint32_t frame(uint32_t node) const { return paths_.label(node); }
  const FlameFrame& frame_of(uint32_t node) const { return frames[frame(node)]; }
  // The weight of the stacks that pass through the node, and of those that end there.
  uint64_t total(uint32_t node = kRoot) const { return totals_[node]; }
  uint64_t self(uint32_t node) const;
  // By name. Each has a total above 0.
  std::span<const uint32_t> children(uint32_t node) const {
    return std::span(children_).subspan(first_child_[node], first_child_[node + 1] - first_child_[node]);
  }
  // From the node up to the root, which is left out.
  CallStack stack_of(uint32_t node) const;
  // The same stacks, merged from their innermost frames.
  FlameTree reversed() const;

 private:
  friend class FlameTreeBuilder;

  PathTree paths_;
  std::vector<uint64_t> totals_{0};
  std::vector<uint32_t> first_child_{0,
                                     0};  // where each node's children are in `children_`, and then their end
  std::vector<uint32_t> children_;
};

class FlameTreeBuilder {
 public:
  FlameTreeBuilder();
  ~FlameTreeBuilder();

  uint32_t frame(const FlameFrame& frame);
  // Makes the node if it is new.
  uint32_t child(uint32_t parent, uint32_t frame);
  // For a stack that ends at `node`. Weight past what 64 bits hold in all is left out.
  void add(uint32_t node, uint64_t weight);
  FlameTree finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// "outermost;...;innermost WEIGHT", a line for each stack, as flame graph tools read it.
std::string to_folded(const FlameTree& tree);

}  // namespace kreel::analyzer
