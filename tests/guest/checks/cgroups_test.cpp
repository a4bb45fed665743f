#include <gmock/gmock.h>

#include "guest/scenario.h"
#include "support/decompressed.h"
#include "support/json.h"
#include "support/rows.h"

namespace kreel::test {
namespace {

// The calls of known_calls, by the name of the cgroup that they were made in.
std::map<std::string, int> calls_by_cgroup(const std::string& trace) {
  std::map<std::string, int> counts;
  const Json report = kreel_json({"top", "-e", "syscalls:*", "--by", "cgroup", trace});
  for (const Json& row : report.at("rows")) counts[row.at("cgroup")] = row.at("count");
  return counts;
}

void expect_tasks_and_counters(const Scenario& run) {
  EXPECT_THAT(calls_by_cgroup(run.trace()),
              testing::UnorderedElementsAre(std::pair("/", 4), std::pair("secret-db.service", 12),
                                            std::pair("secret-web", 2)));
  const Json web = kreel_json({"counters", "--cgroup", "secret-web", run.trace()}).at("cgroups").at(0);
  EXPECT_EQ(web.at("cgroup_name"), "secret-web");
  EXPECT_EQ(web.at("cpu_limit"), 0.2);
  EXPECT_EQ(web.at("memory_max_bytes"), 64 << 20);
  EXPECT_EQ(web.at("throttled_ns"), run.number("throttled_ns"));
  // The quota lets it run for 20 ms, and then makes it wait for 80.
  const Json waits = kreel_json({"latency", "runqueue", "--by", "cgroup", run.trace()}).at("rows");
  EXPECT_NEAR(row_with(waits, {{"name", "secret-web"}}).at("p95_ns"), 80e6, 15e6);
}

TEST(Cgroups, Version2GivesEachEventItsCgroupAndEachCgroupItsCounters) {
  KREEL_SCENARIO(run, "cgroups-v2");
  expect_tasks_and_counters(run);
}

TEST(Cgroups, Version1GivesTheSame) {
  KREEL_SCENARIO(run, "cgroups-v1");
  expect_tasks_and_counters(run);
}

TEST(Cgroups, TheSelectionReachesSqlExportsAndCuts) {
  KREEL_SCENARIO(run, "cgroups-v2");
  const TempDir folder;
  const Json tasks = kreel_json_lines(
      {"sql", run.trace(), "SELECT DISTINCT unit, container FROM tasks WHERE container NOT NULL"});
  EXPECT_EQ(tasks.at(0).at("rows"), Json::parse(R"([{"unit": "docker-4f2c9a)" + std::string(58, '0') +
                                                R"(.scope", "container": "secret-web"}])"));
  const std::string csv = kreel({"export", "--format", "csv", "-e", "syscalls:*", "--cgroup", "secret-db",
                                 "-o", "-", run.trace()})
                              .out;
  EXPECT_EQ(std::ranges::count(csv, '\n'), 1 + 12);
  EXPECT_THAT(kreel({"flame", "--folded", "--by", "cgroup", "--cgroup", "4f2c9a000000", run.trace()}).out,
              testing::StartsWith("secret-web;"));

  ASSERT_EQ(kreel({"cut", "--cgroup", "secret-db", "-o", folder / "cut.kreel", run.trace()}).status, 0);
  EXPECT_THAT(calls_by_cgroup(folder / "cut.kreel"),
              testing::ElementsAre(std::pair("secret-db.service", 12)));
  EXPECT_THAT(decompressed_bytes(folder / "cut.kreel"), testing::Not(testing::HasSubstr("4f2c9a")));
}

TEST(Cgroups, RedactionHidesTheirNamesAndKeepsTheirFigures) {
  KREEL_SCENARIO(run, "cgroups-v2");
  const TempDir folder;
  const std::string redacted = folder / "redacted.kreel";
  for (const std::string& trace : {run.file("target.kreel"), run.trace()}) {
    ASSERT_EQ(kreel({"redact", "-o", redacted, trace}).status, 0);
    ASSERT_THAT(decompressed_bytes(trace), testing::HasSubstr("secret-"));
    EXPECT_THAT(decompressed_bytes(redacted), testing::Not(testing::ContainsRegex("secret-|4f2c9a0")));
  }
  EXPECT_EQ(calls_by_cgroup(redacted).size(), 3U);
  const Json cgroups = kreel_json({"counters", redacted}).at("cgroups");
  EXPECT_EQ(
      std::ranges::count_if(
          cgroups, [&](const Json& row) { return row.at("throttled_ns") == run.number("throttled_ns"); }),
      1);
}

TEST(Cgroups, ATargetCgroupSelectsTheResults) {
  KREEL_SCENARIO(run, "cgroups-v2");
  const auto cgroups_of = [&](const Arguments& more) {
    Arguments command{"task-state", run.file("target.kreel")};
    command.insert(command.end(), more.begin(), more.end());
    std::set<Json> names;
    const Json report = kreel_json(command);
    for (const Json& task : report.at("tasks")) names.insert(task.at("cgroup_name"));
    return names;
  };
  EXPECT_THAT(cgroups_of({}), testing::ElementsAre("secret-db.service"));
  EXPECT_THAT(cgroups_of({"--cgroup", "secret-web"}), testing::ElementsAre("secret-web"));
}

TEST(Cgroups, ThousandsThatComeAndGoStayWithinTheMemoryBoundAndHideNoLaterOne) {
  KREEL_FRESH_SCENARIO(run, "cgroups-churn");
  EXPECT_LE(run.number("peak_kib"), (40 + 8) << 10);
  EXPECT_THAT(calls_by_cgroup(run.trace()), testing::ElementsAre(std::pair("last.service", 3)));
  EXPECT_EQ(kreel_json({"counters", "--cgroup", "last", run.trace()}).at("cgroups").size(), 1U);
}

}  // namespace
}  // namespace kreel::test
