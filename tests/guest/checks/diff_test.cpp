// `kreel diff` on one server, recorded as it usually is and with one planted change at a time.
#include <gmock/gmock.h>

#include "guest/scenario.h"
#include "support/paths.h"
#include "support/rows.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;

Json diff_of(const Scenario& run, const std::string& before, const std::string& after) {
  return kreel_json({"diff", run.file(before + ".kreel"), run.file(after + ".kreel")});
}

TEST(Diff, LikeRunsHaveNoChange) {
  KREEL_SCENARIO(run, "diff");
  EXPECT_EQ(diff_of(run, "usual", "again").at("changes"), Json::array());
  const Json halves = kreel_json({"diff", "--before", "..6s", "--after", "6s..", run.file("usual.kreel")});
  EXPECT_EQ(halves.at("changes"), Json::array());
  EXPECT_GT(halves.at("compared"), 100);
  EXPECT_EQ(kreel({"diff", "--fail-on", "notice", run.file("usual.kreel"), run.file("again.kreel")}).status,
            0);
}

// Both are runs of the same server. Its two threads share a CPU, and happen to meet more often in the second.
TEST(Diff, ThreadsThatHappenToWakeTogetherAreNoChange) {
  const std::string first = source_path("testdata/found/like-runs-1.kreel");
  const std::string second = source_path("testdata/found/like-runs-2.kreel");
  EXPECT_EQ(kreel_json({"diff", first, second}).at("changes"), Json::array());
  EXPECT_EQ(kreel_json({"diff", "--before", "..6s", "--after", "6s..", first}).at("changes"), Json::array());
  EXPECT_THAT(kreel_json({"diff", "--min-change", "50", first, second}).at("changes").dump(),
              HasSubstr("page_server: cpu-wait"));
}

TEST(Diff, ASlowerFunctionIsFirstEitherWayRound) {
  KREEL_SCENARIO(run, "diff");
  const Json slower = diff_of(run, "usual", "function").at("changes").at(0);
  EXPECT_EQ(slower.at("name"), "checksum_page");
  EXPECT_GT(slower.at("after").get<double>(), 3 * slower.at("before").get<double>());
  const Json faster = diff_of(run, "function", "usual").at("changes").at(0);
  EXPECT_EQ(faster.at("name"), "checksum_page");
  EXPECT_EQ(faster.at("severity"), "notice");
  EXPECT_EQ(
      kreel({"diff", "--fail-on", "warning", run.file("usual.kreel"), run.file("function.kreel")}).status, 4);
}

TEST(Diff, ASlowerDiskIsFirst) {
  KREEL_SCENARIO(run, "diff");
  const Json first = diff_of(run, "usual", "disk").at("changes").at(0);
  EXPECT_EQ(first.at("subject"), "disk");
  EXPECT_EQ(first.at("name"), "nullb0");
  EXPECT_NEAR(first.at("after").get<double>(), 10e6, 3e6);
}

TEST(Diff, ANewQuotaIsFirstAndItsLimitIsListed) {
  KREEL_SCENARIO(run, "diff");
  const Json report = diff_of(run, "usual", "quota");
  EXPECT_EQ(report.at("changes").at(0).at("name"), "page_server: throttled");
  EXPECT_THAT(report.at("changes").at(0).at("detail").get<std::string>(), HasSubstr("db.service"));
  EXPECT_EQ(
      row_with(report.at("differences"), {{"name", "db.service: cpu.limit_millicpus"}, {"before", "none"}})
          .at("after"),
      "0.1 CPUs");
}

TEST(Diff, TheFlameGraphColoursOnlyWhatChanged) {
  KREEL_SCENARIO(run, "diff");
  const auto flame = [&](const std::string& after) {
    return kreel({"diff", "--flame", "-", run.file("usual.kreel"), run.file(after)}).out;
  };
  EXPECT_THAT(flame("function.kreel"), testing::ContainsRegex("box more1[^>]*><title>checksum_page"));
  EXPECT_THAT(flame("again.kreel"), testing::ContainsRegex("box label[^>]*><title>checksum_page"));
}

}  // namespace
}  // namespace kreel::test
