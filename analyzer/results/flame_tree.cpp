#include "analyzer/results/flame_tree.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace kreel::analyzer {

uint64_t FlameTree::self(uint32_t node) const {
  uint64_t weight = total(node);
  for (const uint32_t child : children(node)) weight -= total(child);
  return weight;
}

CallStack FlameTree::stack_of(uint32_t node) const {
  CallStack stack;
  for (; node != kRoot; node = parent(node)) {
    const FlameFrame& one = frame_of(node);
    stack.push_back({.name = one.name, .module = one.module, .in_kernel = one.origin == FrameOrigin::kernel});
  }
  return stack;
}

FlameTree FlameTree::reversed() const {
  FlameTreeBuilder builder;
  std::vector<uint32_t> same_frames;
  for (const FlameFrame& one : frames) same_frames.push_back(builder.frame(one));
  for (uint32_t end = 0; end < size(); ++end) {
    if (self(end) == 0) continue;
    uint32_t place = kRoot;
    for (uint32_t node = end; node != kRoot; node = parent(node))
      place = builder.child(place, same_frames[frame(node)]);
    builder.add(place, self(end));
  }
  return builder.finish();
}

uint32_t FlameTreeBuilder::frame(const FlameFrame& frame) {
  std::vector<FlameFrame>& frames = tree_.frames;
  const auto [entry, is_new] = frames_.try_emplace(std::tuple(frame.name, frame.module, frame.origin),
                                                   static_cast<uint32_t>(frames.size()));
  if (is_new) frames.push_back(frame);
  FlameFrame& known = frames[entry->second];
  if (frame.line != 0 && (known.line == 0 || (frame.file == known.file && frame.line < known.line)))
    known = frame;
  return entry->second;
}

void FlameTreeBuilder::add(uint32_t node, uint64_t weight) {
  weight = std::min(weight, UINT64_MAX - total_);
  total_ += weight;
  weights_[node] += weight;
}

FlameTree FlameTreeBuilder::finish() {
  FlameTree tree = std::move(tree_);
  tree.totals_.resize(tree.size());
  for (const auto& [node, weight] : weights_) tree.totals_[node] = weight;
  *this = {};

  // The children are counted first, and then each parent's range is filled from its end.
  std::vector<uint32_t>& first_child = tree.first_child_;
  first_child.assign(size_t{tree.size()} + 1, 0);
  for (uint32_t node = tree.size() - 1; node != FlameTree::kRoot; --node) {
    tree.totals_[tree.parent(node)] += tree.total(node);
    first_child[tree.parent(node)] += tree.total(node) > 0;
  }
  std::partial_sum(first_child.begin(), first_child.end(), first_child.begin());
  tree.children_.resize(first_child.back());
  for (uint32_t node = 1; node < tree.size(); ++node) {
    if (tree.total(node) > 0) tree.children_[--first_child[tree.parent(node)]] = node;
  }

  // Rank the names once, so that sorting each node's children compares only integers.
  std::vector<uint32_t> by_name(tree.frames.size()), ranks(tree.frames.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::sort(by_name, {}, [&](uint32_t index) {
    const FlameFrame& frame = tree.frames[index];
    return std::tie(frame.name, frame.module, frame.origin);
  });
  for (uint32_t rank = 0; rank < by_name.size(); ++rank) ranks[by_name[rank]] = rank;
  for (uint32_t node = 0; node < tree.size(); ++node) {
    std::ranges::sort(std::span(tree.children_).subspan(first_child[node], tree.children(node).size()), {},
                      [&](uint32_t child) { return ranks[tree.frame(child)]; });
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
    path.resize(path_length);
    if (index != FlameTree::kRoot)
      path.append(tree.parent(index) == FlameTree::kRoot ? "" : ";").append(names[tree.frame(index)]);
    if (const uint64_t self = tree.self(index))
      text.append(path).append(" ").append(std::to_string(self)) += '\n';
    for (const uint32_t child : tree.children(index) | std::views::reverse)
      visits.push_back({child, path.size()});
  }
  return text;
}

}  // namespace kreel::analyzer
