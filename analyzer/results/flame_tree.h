// Weighted stacks, merged by their common callers. The drawing is in render/flame_svg.h.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "analyzer/results/call_stack.h"
#include "analyzer/results/path_tree.h"

namespace kreel::analyzer {

enum class FrameOrigin : uint8_t {
  user,
  kernel,
  label,  // not a function, but a task, a CPU or a state
};

// The texts are raw bytes from the trace, not yet escaped.
struct FlameFrame {
  std::string name;
  std::string module;
  FrameOrigin origin = FrameOrigin::label;
  // The first of the function's lines that any of the stacks has. Empty without debug information.
  std::string file;
  uint32_t line = 0;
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
  // Sorted by name. Each has a total above 0.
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
  // Where each node's children start in `children_`. One more entry marks the end.
  std::vector<uint32_t> first_child_{0, 0};
  std::vector<uint32_t> children_;
};

class FlameTreeBuilder {
 public:
  uint32_t frame(const FlameFrame& frame);
  // Makes the node if it is new.
  uint32_t child(uint32_t parent, uint32_t frame) { return tree_.paths_.child(parent, frame); }
  // Adds weight to the stack that ends at `node`. The tree's total is capped at UINT64_MAX.
  void add(uint32_t node, uint64_t weight);
  FlameTree finish();

 private:
  FlameTree tree_;
  uint64_t total_ = 0;
  absl::flat_hash_map<std::tuple<std::string, std::string, FrameOrigin>, uint32_t> frames_;
  absl::flat_hash_map<uint32_t, uint64_t> weights_;  // by the node where stacks end
};

// "outermost;...;innermost WEIGHT", a line for each stack, as flame graph tools read it.
std::string to_folded(const FlameTree& tree);

}  // namespace kreel::analyzer
