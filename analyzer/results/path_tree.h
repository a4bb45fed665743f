#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>

namespace kreel::analyzer {

// Numbers paths of labels, such as call stacks, so that paths with a common start share its nodes. Node 0 is
// the empty path, and a parent has a lower number than its children.
//
// A trace can have a hundred million nodes, so each takes only 8 bytes. The new part of a path is added all
// at once, so most nodes directly follow their parent. Only the others need an entry in a hash table.
class PathTree {
 public:
  static constexpr uint32_t kRoot = 0;

  // Makes the node if it is new.
  uint32_t child(uint32_t parent, uint32_t label) {
    const Node wanted{parent, label};
    const uint32_t successor = parent + 1;
    if (successor < size() && nodes_[successor] == wanted) return successor;
    if (successor < size()) {
      const auto [entry, is_new] = branches_.try_emplace(wanted, size());
      if (!is_new) return entry->second;
    }
    nodes_.push_back(wanted);
    return size() - 1;
  }

  uint32_t parent(uint32_t node) const { return nodes_[node].first; }
  uint32_t label(uint32_t node) const { return nodes_[node].second; }
  uint32_t size() const { return static_cast<uint32_t>(nodes_.size()); }

 private:
  using Node = std::pair<uint32_t, uint32_t>;

  std::deque<Node> nodes_{1};  // grows without being copied
  absl::flat_hash_map<Node, uint32_t> branches_;
};

}  // namespace kreel::analyzer
