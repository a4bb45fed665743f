#include <gmock/gmock.h>

#include "guest/scenario.h"
#include "support/json.h"
#include "support/paths.h"
#include "support/rows.h"

namespace kreel::test {
namespace {

// Beyond --max-memory, the program's own code and stacks take this much.
constexpr int64_t kBaseKiB = 8 << 10;

Json longest_block(const std::string& trace, const std::string& comm) {
  return kreel_json({"task-state", "-D", "--comm", comm, trace}).at("spans").at(0);
}

TEST(Budget, ALongWaitForAMutexIsExactAndNamesItsHolder) {
  KREEL_SCENARIO(run, "budget-levels");
  const Json wait = longest_block(run.file("long-waits.kreel"), "waiter");
  const auto measured = static_cast<double>(run.number("long-waits.waiter.duration_ns"));
  EXPECT_NEAR(wait.at("duration_ns"), measured, measured / 10);
  EXPECT_EQ(wait.at("cut_by_gap"), false);
  EXPECT_THAT(wait.at("stack"), testing::Contains("plant_wait_for_mutex"));
  EXPECT_EQ(wait.at("waker_tid"), run.number("long-waits.waiter.holder_tid"));
  EXPECT_THAT(wait.at("waker_stack"), testing::Contains("plant_hold_mutex"));
}

TEST(Budget, TheFloorGivesALowerBoundOfThatWaitWithItsStack) {
  KREEL_SCENARIO(run, "budget-levels");
  const Json wait = longest_block(run.file("floor.kreel"), "waiter");
  EXPECT_LE(wait.at("duration_ns"), run.number("floor.waiter.duration_ns"));
  EXPECT_GE(wait.at("duration_ns"), run.number("floor.waiter.duration_ns") / 2);
  EXPECT_THAT(wait.at("stack"), testing::Contains("plant_wait_for_mutex"));
}

TEST(Budget, BothLowerLevelsShowTheLockupAndTheHungTaskAndAccuseNothingElse) {
  KREEL_SCENARIO(run, "budget-levels");
  for (const std::string level : {"long-waits", "floor"}) {
    std::vector<std::string> accused;
    const Json report = kreel_json({"lockup", run.file(level + ".kreel")});
    for (const Json& lockup : report.at("lockups")) {
      if (lockup.at("certain")) accused.push_back(lockup.at("comm"));
    }
    EXPECT_THAT(accused, testing::UnorderedElementsAre("spinner", "hung")) << level;
  }
}

// The waiter was blocked for 900 ms, and exited just before the sampler wrote what it had seen.
TEST(Budget, AThreadThatHasExitedIsNotCalledHung) {
  const std::string trace = source_path("testdata/found/note-after-the-exit.kreel");
  const Json wait = longest_block(trace, "waiter");
  EXPECT_LE(wait.at("duration_ns"), 900'405'262);
  EXPECT_GE(wait.at("duration_ns"), 800'000'000);
  const Json report = kreel_json({"lockup", trace});
  EXPECT_THAT(column(report.at("lockups"), "comm"), testing::UnorderedElementsAre("spinner", "hung"));
}

TEST(Budget, TheMemoryBoundHoldsAndAKillLeavesAReadableTraceAndNoProgram) {
  KREEL_FRESH_SCENARIO(run, "budget-levels");
  EXPECT_LE(run.number("peak_kib"), (40 << 10) + kBaseKiB);
  // Two for waits, three for locks and eight for allocations. An old kernel has only the first, and says so.
  const bool is_old = run.has_kernel_before({5, 19});
  EXPECT_EQ(run.number("programs.running"), is_old ? 2 : 13);
  for (const char* lack : {"the holder of a kernel lock", "not which function leaks"})
    EXPECT_EQ(read_file(run.file("log")).find(lack) != std::string::npos, is_old) << lack;
  EXPECT_EQ(run.number("programs.after_kill"), 0);
  const Json info = kreel_json({"info", run.file("killed.kreel")});
  EXPECT_EQ(info.at("complete"), false);
  EXPECT_GT(info.at("level_times").at("long_waits_ns"), 0);
}

TEST(Budget, ASlowDiskStartsOneMarkedBurstThatMeasuresItsRequests) {
  KREEL_SCENARIO(run, "budget-bursts");
  const std::string trace = run.file("slow.kreel");
  EXPECT_THAT(kreel({"trace", "-e", "kreel:mark", trace}).out,
              testing::ContainsRegex("^[^\n]*burst: disk requests, because nullb0 took [^\n]*\n$"));
  const Json report = kreel_json({"latency", "block", trace});
  const Json& row = report.at("rows").at(0);
  EXPECT_NEAR(row.at("p50_ns"), 300e6, 60e6);
  EXPECT_LT(row.at("count"), 24);
  EXPECT_EQ(report.at("accuracy").at("rows.count"), "lower-bound");
}

TEST(Budget, AHealthyDiskStartsNoBurst) {
  KREEL_FRESH_SCENARIO(run, "budget-bursts");
  EXPECT_TRUE(is_refusal(kreel({"latency", "block", run.file("healthy.kreel")}), "has no block requests"));
  EXPECT_THAT(kreel_json({"info", run.file("healthy.kreel")}).at("gaps"), testing::IsEmpty());
}

TEST(Budget, LongWaitsAreRecordedOnACpuThatCameBack) {
  KREEL_FRESH_SCENARIO(run, "budget-hotplug");
  const auto measured = static_cast<double>(run.number("sleep_d.duration_ns"));
  EXPECT_NEAR(longest_block(run.trace(), "sleeper").at("duration_ns"), measured, measured / 10);
}

void expect_lockup_until_the_end(const Scenario& run) {
  const Json report = kreel_json({"lockup", run.trace()});
  const auto is_it = [](const Json& lockup) {
    return lockup.at("cpu") == 1 && lockup.at("ongoing") && lockup.at("duration_ns") >= 20'000'000'000;
  };
  EXPECT_TRUE(std::ranges::any_of(report.at("lockups"), is_it)) << report;
}

TEST(Budget, TheRecorderKeepsWritingWhileACpuIsLockedWithPreemptionOff) {
  KREEL_FRESH_SCENARIO(run, "budget-locked-preempt");
  expect_lockup_until_the_end(run);
}

TEST(Budget, TheRecorderKeepsWritingWhileACpuIsLockedWithInterruptsOff) {
  KREEL_FRESH_SCENARIO(run, "budget-locked-irq");
  expect_lockup_until_the_end(run);
}

}  // namespace
}  // namespace kreel::test
