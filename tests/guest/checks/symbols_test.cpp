#include <gmock/gmock.h>

#include <set>

#include "guest/scenario.h"
#include "support/json.h"

namespace kreel::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::MatchesRegex;
using testing::StartsWith;

// The functions of modules and programs in a task's stacks.
std::set<std::string> loaded_code(const Scenario& run, const std::string& comm) {
  std::set<std::string> found;
  for (const Json& event : kreel_json_lines({"trace", "--comm", comm, run.trace()})) {
    for (const std::string name : event.at("stack")) {
      if (testing::Value(name, MatchesRegex("(plant_|graft_|bpf_prog_[0-9a-f]{16}).*"))) found.insert(name);
    }
  }
  return found;
}

TEST(KernelSymbols, AModuleLoadedWhereAnotherWasHasItsOwnNames) {
  KREEL_SCENARIO(run, "symbols-kernel");
  ASSERT_EQ(run.text("plant.address"), run.text("graft.address"));
  for (const std::string module : {"plant", "graft"}) {
    const auto functions = loaded_code(run, "in_" + module);
    EXPECT_THAT(functions, Contains(module + "_decoy_busy"));
    EXPECT_THAT(functions, Each(StartsWith(module)));
  }
}

TEST(KernelSymbols, EachBpfProgramHasItsOwnName) {
  KREEL_SCENARIO(run, "symbols-kernel");
  for (const std::string name : {"preloaded", "first", "second"})
    EXPECT_THAT(loaded_code(run, name), ElementsAre(MatchesRegex("bpf_prog_[0-9a-f]+_" + name)));
}

}  // namespace
}  // namespace kreel::test
