#include <gmock/gmock.h>

#include "guest/scenario.h"
#include "support/json.h"

namespace kreel::test {
namespace {

// The count of each reason, for one virtual CPU.
Json exits_of(const Json& report, int vcpu) {
  Json counts;
  for (const Json& row : report.at("rows")) {
    if (row.at("vcpu") == vcpu) counts[row.at("name").get<std::string>()] = row.at("count");
  }
  return counts;
}

TEST(KvmExit, CountsEachVirtualCpusExitsExactly) {
  KREEL_SCENARIO(run, "kvm-exit");
  const Json report = kreel_json({"kvm-exit", "--per-vcpu", run.trace()});
  for (const int vcpu : {0, 1}) {
    const std::string truth = "vcpu" + std::to_string(vcpu);
    const Json exits = exits_of(report, vcpu);
    EXPECT_EQ(exits.at("io"), run.number(truth + ".outs"));
    EXPECT_EQ(exits.at("hlt"), run.number(truth + ".halts"));
    EXPECT_EQ(exits.at("cpuid"), 200);
  }
  EXPECT_EQ(report.at("rows").at(0).at("vm_pid"), run.number("pid"));
  // Each began with an entry, and ended with an exit.
  EXPECT_EQ(report.at("unmatched_starts"), 2);
  EXPECT_EQ(report.at("unmatched_ends"), 2);
}

TEST(KvmExit, FindsTheExitsThatWereAnsweredLate) {
  KREEL_SCENARIO(run, "kvm-exit");
  const Json outliers =
      kreel_json({"kvm-exit", "--reason", "io", "--than", "400ms", run.trace()}).at("outliers");
  std::vector<int64_t> threads;
  for (const Json& outlier : outliers) {
    // The last of 300 instructions of two bytes.
    if (outlier.at("guest_address") == "0x256") threads.push_back(outlier.at("tid"));
  }
  EXPECT_THAT(threads, testing::UnorderedElementsAre(run.number("vcpu0.tid"), run.number("vcpu1.tid")));
}

TEST(KvmExit, IsTheSameLiveAndCanBeFilteredInTheKernel) {
  KREEL_FRESH_SCENARIO(run, "kvm-exit");
  EXPECT_EQ(Json::parse(read_file(run.file("live.json"))),
            kreel_json({"kvm-exit", "--per-vcpu", "--than", "400ms", run.trace()}));
  EXPECT_EQ(exits_of(kreel_json({"kvm-exit", "--per-vcpu", run.file("filtered.kreel")}), 0),
            (Json{{"cpuid", 20}}));
}

TEST(Cycles, SamplesSplitThreeToOneAndHaveTheirCallers) {
  KREEL_SCENARIO(run, "hardware-cycles");
  const Json functions = kreel_json({"profile", run.trace()}).at("rows");
  const auto cycles_in = [&](const char* name) {
    return row_with(functions, {{"name", name}}).at("total").get<double>();
  };
  const double three = cycles_in("spin_three_parts"), one = cycles_in("spin_one_part");
  EXPECT_NEAR(three / (three + one), 0.75, 0.05);
  EXPECT_GE(cycles_in("main"), three + one);
}

TEST(Cycles, AreCountedAsPerfCountsThem) {
  KREEL_SCENARIO(run, "hardware-cycles");
  const double counted = kreel_json({"stat", run.file("counts.kreel")}).at("rows").at(0).at("count");
  EXPECT_NEAR(counted / static_cast<double>(run.number("perf.cycles")), 1, 0.15);
}

TEST(Stat, CountsEachCpuOfTheMachineAndOnlyTheTasksOfACgroup) {
  KREEL_SCENARIO(run, "stat-machine");
  const Json cpus = kreel_json({"stat", run.trace()}).at("cpus");
  EXPECT_EQ(cpus.at(0).at("calls"), 100);
  EXPECT_EQ(cpus.at(1).at("calls"), 2000);
  EXPECT_GT(cpus.at(0).at("hrtimers"), 0);
  EXPECT_EQ(kreel_json({"stat", run.file("cgroup.kreel")}).at("rows").at(0).at("count"), 70);
}

TEST(Stat, ACpuThatComesBackIsCountedAgainAndMarked) {
  KREEL_SCENARIO(run, "stat-machine");
  const Json cpus = kreel_json({"stat", run.file("hotplug.kreel")}).at("cpus");
  EXPECT_EQ(cpus.at(0).at("partial"), false);
  EXPECT_EQ(cpus.at(1).at("partial"), true);
  EXPECT_EQ(cpus.at(1).at("calls"), 35);
}

}  // namespace
}  // namespace kreel::test
