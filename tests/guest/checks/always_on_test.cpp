#include "guest/scenario.h"
#include "support/json.h"

namespace kreel::test {
namespace {

TEST(AlwaysOn, ARingThatAPowerCutLeftNamesTheLockupAndHasCountersFromDuringIt) {
  KREEL_FRESH_SCENARIO(run, "always-on-crash");
  const std::string trace = run.file(run.text("trace"));
  EXPECT_GT(kreel_json({"info", trace}).at("dropped_ns"), 0);
  const Json lockup = kreel_json({"lockup", trace}).at("lockups").at(0);
  EXPECT_EQ(lockup.at("cpu"), 1);
  EXPECT_EQ(lockup.at("stack").at(0), "plant_preempt_off_forever");
  const Json samples = kreel_json({"counters", "--name", "cpu.running", "--samples", trace}).at("samples");
  ASSERT_FALSE(samples.empty());
  EXPECT_GT(samples.back().at("time_ns"), lockup.at("start_ns").get<int64_t>() + 5'000'000'000);
}

}  // namespace
}  // namespace kreel::test
