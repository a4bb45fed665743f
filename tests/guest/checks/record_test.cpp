#include <gmock/gmock.h>

#include <map>

#include "guest/scenario.h"
#include "support/json.h"

namespace kreel::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Pair;

std::vector<Json> events(const std::string& trace, const std::string& selector) {
  std::vector<Json> lines = kreel_json_lines({"trace", "-e", selector, trace});
  std::erase_if(lines, [](const Json& line) { return !line.contains("fields"); });
  return lines;
}

std::vector<std::string> gap_reasons(const std::string& trace) {
  std::vector<std::string> reasons;
  for (const Json& row : kreel_json({"info", trace}).value("gaps", Json::array()))
    reasons.push_back(row.at("reason"));
  return reasons;
}

TEST(Record, LeavesOutItsOwnWorkButNotItsContextSwitches) {
  KREEL_FRESH_SCENARIO(run, "record-scopes");
  const auto is_own = [&](const Json& event) { return event.at("pid") == run.number("recorder.pid"); };
  EXPECT_EQ(events(run.file("all.kreel"), "syscalls:*").size(), 50U);
  EXPECT_EQ(std::ranges::count_if(events(run.file("all.kreel"), "raw_syscalls:*"), is_own), 0);
  EXPECT_GT(std::ranges::count_if(events(run.file("all.kreel"), "sched:*"), is_own), 0);
  for (const Json& event : events(run.file("namespace.kreel"), "raw_syscalls:*"))
    EXPECT_EQ(event.at("comm"), "");
}

TEST(Record, KeepsToTheCpusAndTheCgroupAsked) {
  KREEL_FRESH_SCENARIO(run, "record-scopes");
  EXPECT_EQ(kreel_json({"info", run.file("cpu.kreel")}).at("events"), 7);
  EXPECT_EQ(kreel_json({"info", run.file("cgroup.kreel")}).at("events"), 9);
}

TEST(Record, KernelProbesFetchValuesCountMissesAndAloneAreRemoved) {
  KREEL_FRESH_SCENARIO(run, "record-scopes");
  const std::vector<Json> calls = events(run.file("probes.kreel"), "kprobe:" + run.text("probes.function"));
  ASSERT_EQ(calls.size(), 6U);
  EXPECT_EQ(calls.back().at("fields").at("offset"), 5);
  // An older kernel cannot walk the stack past the return probe.
  if (!run.has_kernel_before({5, 16})) {
    EXPECT_THAT(calls.back().at("stack"), Contains(testing::AnyOf("do_syscall_64", "el0_svc")));
  }
  EXPECT_EQ(events(run.file("probes.kreel"), "kretprobe:" + run.text("probes.function"))
                .back()
                .at("fields")
                .at("result"),
            -EBADF);
  EXPECT_THAT(gap_reasons(run.file("probes.kreel")), Contains("probe-missed"));
  EXPECT_EQ(run.text("probes.left"), "p:mine/kept");
}

TEST(Record, ThrottlingIsAGap) {
  KREEL_FRESH_SCENARIO(run, "record-scopes");
  EXPECT_THAT(gap_reasons(run.file("throttled.kreel")), Contains("throttled"));
}

TEST(Record, FollowsCpusThatGoAndCome) {
  KREEL_FRESH_SCENARIO(run, "record-hotplug");
  std::map<int, int> by_cpu;
  for (const Json& event : events(run.trace(), "syscalls:*"))
    by_cpu[event.at("cpu")] += event.at("comm") == "counted";
  EXPECT_THAT(by_cpu, ElementsAre(Pair(1, 11), Pair(2, 20), Pair(3, 3)));
  EXPECT_THAT(gap_reasons(run.trace()), Contains("offline"));
}

void expect_locked_cpu(const Scenario& run, int64_t at_least_ns) {
  EXPECT_EQ(kreel_json({"info", run.trace()}).at("complete"), false);
  const Json lockup = kreel_json({"lockup", run.trace()}).at("lockups").at(0);
  EXPECT_EQ(lockup.at("cpu"), run.number("preempt_off_forever.cpu"));
  EXPECT_EQ(lockup.at("ongoing"), true);
  EXPECT_EQ(lockup.at("comm"), run.text("preempt_off_forever.comm"));
  EXPECT_GE(lockup.at("duration_ns"), at_least_ns);
  EXPECT_THAT(lockup.at("stack"), Contains(run.text("preempt_off_forever.function")));
}

TEST(Record, TheFileLeftByAPowerCutNamesLockedCpu0) {
  KREEL_FRESH_SCENARIO(run, "record-locked-cpu0");
  expect_locked_cpu(run, 10'000'000'000);
}

TEST(Record, TheFileLeftByAPowerCutNamesLockedCpu1) {
  KREEL_FRESH_SCENARIO(run, "record-locked-cpu1");
  expect_locked_cpu(run, 10'000'000'000);
}

TEST(Record, TheRecorderIsNotLeftWaitingForALockedCpuOfABusyMachine) {
  KREEL_FRESH_SCENARIO(run, "record-locked-busy");
  expect_locked_cpu(run, 10'000'000'000);
}

TEST(Record, TheFileLeftByASoftLockupPanicNamesTheCpu) {
  KREEL_FRESH_SCENARIO(run, "record-softlockup-panic");
  expect_locked_cpu(run, 5'000'000'000);
}

}  // namespace
}  // namespace kreel::test
