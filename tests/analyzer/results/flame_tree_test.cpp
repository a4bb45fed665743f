#include "analyzer/results/flame_tree.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace kreel::analyzer {
namespace {

TEST(FlameTree, HasEachStackOnceWithItsWeightWhateverTheOrderOfAdding) {
  std::mt19937 random(1);
  FlameTreeBuilder builder;
  std::map<std::string, uint64_t> weights;
  for (int i = 0; i < 3000; ++i) {
    std::string path;
    uint32_t node = FlameTree::kRoot;
    for (size_t depth = 1 + random() % 9; depth > 0; --depth) {
      const std::string name(1, "abc"[random() % 3]);
      path += (path.empty() ? "" : ";") + name;
      node = builder.child(node, builder.frame({name}));
    }
    const uint64_t weight = random() % 4;
    builder.add(node, weight);
    if (weight > 0) weights[path] += weight;
  }
  std::string expected;
  for (const auto& [path, weight] : weights) expected += path + " " + std::to_string(weight) + "\n";
  const FlameTree tree = builder.finish();
  EXPECT_EQ(to_folded(tree), expected);
  EXPECT_EQ(to_folded(tree.reversed().reversed()), expected);
}

}  // namespace
}  // namespace kreel::analyzer
