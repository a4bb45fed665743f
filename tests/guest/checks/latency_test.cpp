#include <gmock/gmock.h>

#include "guest/scenario.h"
#include "support/json.h"

namespace kreel::test {
namespace {

using testing::Contains;

std::vector<std::string> frames(const Json& stack) { return stack.get<std::vector<std::string>>(); }

// The first row whose `key` is `value`.
Json find_row(const Json& rows, const std::string& key, const Json& value) {
  for (const Json& row : rows) {
    if (row.at(key) == value) return row;
  }
  throw std::runtime_error("no row has " + key + " " + value.dump() + " in " + rows.dump());
}

// The module's clock also runs while its task waits for a CPU, or while the host pauses the guest.
void expect_planted_length(const Json& duration, int64_t asked, int64_t measured) {
  EXPECT_GE(duration.get<int64_t>(), asked * 9 / 10);
  EXPECT_LE(duration.get<int64_t>(), measured * 11 / 10);
}

TEST(TaskState, FindsAPlantedSleepInDWithItsFunction) {
  KREEL_SCENARIO(run, "task-state");
  const Json spans = kreel_json({"task-state", "-D", "--than", "200ms", run.trace()}).at("spans");
  const Json span = find_row(spans, "tid", run.number("sleep_d.tid"));
  EXPECT_EQ(span.at("comm"), "napper");
  EXPECT_EQ(span.at("state"), "D");
  EXPECT_EQ(span.at("ongoing"), false);
  expect_planted_length(span.at("duration_ns"), 250'000'000, run.number("sleep_d.duration_ns"));
  EXPECT_THAT(frames(span.at("stack")), Contains(run.text("sleep_d.function")));
  EXPECT_THAT(span.at("waker_kind").get<std::string>(), testing::AnyOf("softirq", "interrupt"));
  for (const Json& other : spans) {
    EXPECT_NE(other.at("tid"), run.number("sleep_s.tid"));
    EXPECT_NE(other.at("tid"), run.number("decoy_sleep_idle.tid"));
  }
}

TEST(TaskState, FindsATaskThatWasInDBeforeTheRecording) {
  KREEL_SCENARIO(run, "task-state");
  const Json span =
      find_row(kreel_json({"task-state", run.trace()}).at("spans"), "tid", run.number("hang.tid"));
  EXPECT_EQ(span.at("state"), "D");
  EXPECT_EQ(span.at("began_earlier"), true);
  EXPECT_EQ(span.at("ongoing"), true);
  EXPECT_GT(span.at("duration_ns"), run.number("sleep_d.duration_ns") + run.number("sleep_s.duration_ns"));
  EXPECT_THAT(frames(span.at("stack")), Contains(run.text("hang.function")));
}

TEST(TaskState, NamesTheHolderOfAMutexAsTheWaker) {
  KREEL_SCENARIO(run, "task-state");
  const Json spans =
      kreel_json({"task-state", "-D", "--than", "0", "--comm", "waiter", run.trace()}).at("spans");
  const Json span = find_row(spans, "waker_tid", run.number("wait_for_mutex.holder_tid"));
  EXPECT_EQ(span.at("waker_comm"), "holder");
  EXPECT_THAT(frames(span.at("stack")), Contains(run.text("wait_for_mutex.function")));
}

TEST(LatencyBlock, ShowsTheDelayOfASlowDisk) {
  KREEL_SCENARIO(run, "latency-block");
  const Json rows = kreel_json({"latency", "block", run.trace()}).at("rows");
  for (const std::string operation : {"read", "write"}) {
    const Json row = find_row(rows, "name", "nullb0 " + operation + ", device");
    EXPECT_EQ(row.at("count"), run.number(operation + "s"));
    EXPECT_GE(row.at("min_ns"), run.number("delay_ns"));
    EXPECT_EQ(find_row(rows, "name", "nullb0 " + operation + ", queue").at("count"), row.at("count"));
  }
  EXPECT_LT(find_row(rows, "name", "nullb0 read, device").at("min_ns"), 2 * run.number("delay_ns"));
}

TEST(LatencyBlock, ShowsNoDelayOnAQuickDisk) {
  KREEL_SCENARIO(run, "latency-block");
  const Json row = find_row(kreel_json({"latency", "block", run.file("healthy.kreel")}).at("rows"), "name",
                            "nullb0 read, device");
  EXPECT_EQ(row.at("count"), run.number("reads"));
  EXPECT_LT(row.at("p50_ns"), run.number("delay_ns") / 2);
}

TEST(LatencyBlock, ShowsTheDelayOfADriverThatTakesBios) {
  KREEL_SCENARIO(run, "latency-block");
  if (!run.has("takes_bios")) GTEST_SKIP() << "this kernel's null_blk takes only requests";
  const Json row = find_row(kreel_json({"latency", "block", run.file("bio.kreel")}).at("rows"), "name",
                            "nullb0 read, bio");
  EXPECT_EQ(row.at("count"), run.number("reads"));
  EXPECT_GE(row.at("min_ns"), run.number("delay_ns"));
}

TEST(LatencyBlock, PairsTheBiosThatAStripedDeviceSplits) {
  KREEL_SCENARIO(run, "latency-striped");
  const Json report = kreel_json({"latency", "block", "--than", "1s", run.trace()});
  EXPECT_EQ(find_row(report.at("rows"), "name", "dm-0 read, bio").at("count"), run.number("reads"));
  EXPECT_EQ(report.at("outliers"), Json::array());
}

TEST(LatencyIrq, FindsASlowSoftirqOnItsCpu) {
  KREEL_SCENARIO(run, "latency-irq");
  const Json outliers = kreel_json({"latency", "irq", "--than", "250ms", run.trace()}).at("outliers");
  const Json softirq = find_row(outliers, "name", "TASKLET");
  EXPECT_EQ(softirq.at("cpu"), run.number("slow_softirq.cpu"));
  EXPECT_GE(softirq.at("duration_ns"), run.number("slow_softirq.duration_ns"));
  EXPECT_LT(softirq.at("duration_ns"), 2 * run.number("slow_softirq.duration_ns"));
}

TEST(LatencySyscalls, CountsEqualPerfTrace) {
  KREEL_SCENARIO(run, "latency-syscalls");
  const Json report = kreel_json({"latency", "syscalls", run.trace()});
  for (const Json& row : report.at("rows")) {
    const std::string name = row.at("name");
    EXPECT_EQ(row.at("count"), run.number("calls." + name)) << name;
    EXPECT_EQ(row.at("errors"), run.number("errors." + name)) << name;
  }
  EXPECT_GE(find_row(report.at("rows"), "name", "read").at("count"), 500);
  // Both start to record inside execve. perf counts its return as a call that took no time.
  EXPECT_EQ(report.at("unmatched_ends"), run.number("calls.execve"));
  EXPECT_EQ(report.at("rows").size() + 1, run.number("kinds"));
}

}  // namespace
}  // namespace kreel::test
