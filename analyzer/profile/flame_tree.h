// Weighed stacks, merged by their common callers. It knows nothing of how it is drawn.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "analyzer/symbols/call_stack.h"

namespace kreel {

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

struct FlameTree {
  static constexpr uint32_t kRoot = 0;

  struct Node {
    uint32_t frame = 0;
    uint32_t parent = kRoot;
    uint64_t self = 0;               // of the stacks that end here
    uint64_t total = 0;              // with all below it
    std::vector<uint32_t> children;  // by name; each has a total above 0
  };

  std::vector<FlameFrame> frames{{"all"}};  // each distinct one once
  std::vector<Node> nodes{1};               // a parent comes before its children

  uint64_t total() const { return nodes[kRoot].total; }
  const FlameFrame& frame_of(uint32_t node) const { return frames[nodes[node].frame]; }
  // From the node up to the root, which is left out.
  CallStack stack_of(uint32_t node) const;
  // The same stacks, merged from their innermost frames.
  FlameTree reversed() const;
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

}  // namespace kreel
