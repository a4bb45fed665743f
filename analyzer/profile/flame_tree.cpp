#include "analyzer/profile/flame_tree.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>
#include <tuple>

namespace kreel {

CallStack FlameTree::stack_of(uint32_t node) const {
  CallStack stack;
  for (; node != kRoot; node = nodes[node].parent) {
    const FlameFrame& frame = frame_of(node);
    stack.push_back(
        {.name = frame.name, .module = frame.module, .in_kernel = frame.origin == FrameOrigin::kernel});
  }
  return stack;
}

FlameTree FlameTree::reversed() const {
  FlameTreeBuilder builder;
  std::vector<uint32_t> same_frames;
  for (const FlameFrame& frame : frames) same_frames.push_back(builder.frame(frame));
  for (uint32_t end = 0; end < nodes.size(); ++end) {
    if (nodes[end].self == 0) continue;
    uint32_t place = kRoot;
    for (uint32_t node = end; node != kRoot; node = nodes[node].parent)
      place = builder.child(place, same_frames[nodes[node].frame]);
    builder.add(place, nodes[end].self);
  }
  return builder.finish();
}

struct FlameTreeBuilder::State {
  FlameTree tree;
  uint64_t total = 0;
  absl::flat_hash_map<std::tuple<std::string, std::string, FrameOrigin>, uint32_t> frames;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> children;
};

FlameTreeBuilder::FlameTreeBuilder() : state_(std::make_unique<State>()) {}
FlameTreeBuilder::~FlameTreeBuilder() = default;

uint32_t FlameTreeBuilder::frame(const FlameFrame& frame) {
  std::vector<FlameFrame>& frames = state_->tree.frames;
  const auto [entry, is_new] = state_->frames.try_emplace(std::tuple(frame.name, frame.module, frame.origin),
                                                          static_cast<uint32_t>(frames.size()));
  if (is_new) frames.push_back(frame);
  return entry->second;
}

uint32_t FlameTreeBuilder::child(uint32_t parent, uint32_t frame) {
  std::vector<FlameTree::Node>& nodes = state_->tree.nodes;
  const auto [entry, is_new] =
      state_->children.try_emplace(std::pair(parent, frame), static_cast<uint32_t>(nodes.size()));
  if (is_new) nodes.push_back({.frame = frame, .parent = parent});
  return entry->second;
}

void FlameTreeBuilder::add(uint32_t node, uint64_t weight) {
  weight = std::min(weight, UINT64_MAX - state_->total);
  state_->total += weight;
  state_->tree.nodes[node].self += weight;
}

FlameTree FlameTreeBuilder::finish() {
  FlameTree tree = std::move(state_->tree);
  *state_ = {};
  // Names are compared once, and not among each node's children.
  std::vector<uint32_t> by_name(tree.frames.size()), ranks(tree.frames.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::sort(by_name, {}, [&](uint32_t index) {
    const FlameFrame& frame = tree.frames[index];
    return std::tie(frame.name, frame.module, frame.origin);
  });
  for (uint32_t rank = 0; rank < by_name.size(); ++rank) ranks[by_name[rank]] = rank;

  for (auto index = static_cast<uint32_t>(tree.nodes.size()); index-- > 0;) {
    FlameTree::Node& node = tree.nodes[index];
    node.total += node.self;
    std::ranges::sort(node.children, {}, [&](uint32_t child) { return ranks[tree.nodes[child].frame]; });
    if (index == FlameTree::kRoot || node.total == 0) continue;
    tree.nodes[node.parent].total += node.total;
    tree.nodes[node.parent].children.push_back(index);
  }
  return tree;
}

std::string to_folded(const FlameTree& tree) {
  std::vector<std::string> names;
  for (const FlameFrame& frame : tree.frames) names.push_back(fold({{.name = frame.name}}));

  struct Visit {
    uint32_t node;
    size_t path_length;
  };
  std::vector<Visit> visits{{FlameTree::kRoot, 0}};
  std::string text, path;
  while (!visits.empty()) {
    const auto [index, path_length] = visits.back();
    visits.pop_back();
    const FlameTree::Node& node = tree.nodes[index];
    path.resize(path_length);
    if (index != FlameTree::kRoot)
      path.append(node.parent == FlameTree::kRoot ? "" : ";").append(names[node.frame]);
    if (node.self > 0) text.append(path).append(" ").append(std::to_string(node.self)) += '\n';
    for (auto child = node.children.rbegin(); child != node.children.rend(); ++child)
      visits.push_back({*child, path.size()});
  }
  return text;
}

}  // namespace kreel
