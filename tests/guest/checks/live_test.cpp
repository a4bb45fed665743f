#include <gmock/gmock.h>

#include <filesystem>

#include "guest/scenario.h"
#include "support/json.h"

namespace kreel::test {
namespace {

std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) paths.push_back(entry.path());
  return paths;
}

TEST(Live, OneStallLeavesOneTraceWithTheStallInIt) {
  KREEL_FRESH_SCENARIO(run, "live-stall");
  const std::vector<std::string> snapshots = files_in(run.file("stall"));
  ASSERT_EQ(snapshots.size(), 1);
  const Json info = kreel_json({"info", snapshots[0]});
  EXPECT_TRUE(info.at("complete"));
  const int64_t start = run.number("stall.start_ns") - info.at("clock_start_ns").get<int64_t>();
  const int64_t length = run.number("stall.duration_ns");
  EXPECT_GT(start, 0);
  EXPECT_GE(info.at("duration_ns"), start + length + 2'000'000'000);

  const Json waits = kreel_json({"latency", "runqueue", "--than", "2s", snapshots[0]}).at("outliers");
  const auto wait =
      std::find_if(waits.begin(), waits.end(), [](const Json& row) { return row.at("comm") == "victim"; });
  ASSERT_NE(wait, waits.end()) << waits;
  EXPECT_LE(wait->at("start_ns"), start);
  EXPECT_GE(wait->at("duration_ns"), length);
}

TEST(Live, ALockupIsToldAndSavedWhileItBuildsUp) {
  KREEL_FRESH_SCENARIO(run, "live-stall");
  EXPECT_THAT(read_file(run.file("lockup.err")),
              testing::HasSubstr("stuck in plant_preempt_off for at least"));
  const std::vector<std::string> snapshots = files_in(run.file("lockup"));
  ASSERT_EQ(snapshots.size(), 1);
  const Json lockup = kreel_json({"lockup", "--kind", "soft", snapshots[0]}).at("lockups").at(0);
  EXPECT_EQ(lockup.at("function"), run.text("lockup.function"));
  EXPECT_TRUE(lockup.at("ongoing"));
  EXPECT_EQ(lockup.at("tid"), run.number("lockup.tid"));
}

}  // namespace
}  // namespace kreel::test
