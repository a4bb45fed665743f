#include <gmock/gmock.h>

#include <filesystem>

#include "guest/scenario.h"
#include "support/json.h"

namespace kreel::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<Json> lockups_of_kind(const Json& report, std::string_view kind) {
  std::vector<Json> rows;
  for (const Json& row : report.at("lockups")) {
    if (row.at("kind") == kind) rows.push_back(row);
  }
  return rows;
}

// The host can deschedule a guest CPU at any time, which may leave a doubtful time with interrupts off.
std::vector<Json> accusations(const Json& report) {
  std::vector<Json> rows;
  for (const Json& row : report.at("lockups")) {
    if (row.at("kind") != "irq-off" || row.at("certain") || row.at("duration_ns") >= 500'000'000)
      rows.push_back(row);
  }
  return rows;
}

std::vector<std::string> warnings(const Json& report) { return report.at("warnings"); }

// The first of `rows` is what the module planted under this label, to within a tenth of its length.
void expect_planted(const Scenario& run, const std::string& label, const std::string& trace,
                    const std::vector<Json>& rows) {
  ASSERT_THAT(rows, testing::Not(IsEmpty()));
  const Json& row = rows.front();
  const auto length = static_cast<double>(run.number(label + ".duration_ns"));
  const int64_t origin = kreel_json({"info", trace}).at("clock_start_ns");
  EXPECT_NEAR(row.at("duration_ns"), length, length / 10) << row;
  EXPECT_NEAR(row.at("start_ns"), static_cast<double>(run.number(label + ".start_ns") - origin), length / 10);
  EXPECT_EQ(row.at("function"), run.text(label + ".function")) << row;
  EXPECT_THAT(row.at("stack").get<std::vector<std::string>>(), Contains(run.text(label + ".function")));
  EXPECT_EQ(row.at("tid"), run.number(label + ".tid"));
  if (run.has(label + ".cpu")) {
    EXPECT_EQ(row.at("cpu"), run.number(label + ".cpu"));
  }
  EXPECT_FALSE(row.at("ongoing"));
}

TEST(Lockup, FindsTheSpinThatTheKernelComplainsOf) {
  KREEL_SCENARIO(run, "lockup-soft");
  const Json report = kreel_json({"lockup", run.trace()});
  const auto soft = lockups_of_kind(report, "soft");
  ASSERT_EQ(soft.size(), 1U) << report;
  expect_planted(run, "preempt_off", run.trace(), soft);
  EXPECT_EQ(soft[0].at("cpu"), run.number("kernel.soft_lockup.cpu"));
  EXPECT_EQ(soft[0].at("comm"), run.text("kernel.soft_lockup.comm"));
  EXPECT_TRUE(soft[0].at("certain"));
  EXPECT_TRUE(soft[0].at("kernel_reported"));
  EXPECT_FALSE(soft[0].at("near_miss"));
  EXPECT_THAT(report.at("kernel_messages").at(0).at("text").get<std::string>(), HasSubstr("soft lockup"));
}

TEST(Lockup, AFrozenTaskIsNotHung) {
  KREEL_SCENARIO(run, "lockup-frozen");
  for (const std::string& trace : {run.trace(), run.file("states.kreel")}) {
    const auto hung = lockups_of_kind(kreel_json({"lockup", trace}), "hung-task");
    ASSERT_EQ(hung.size(), 1U) << Json(hung);
    EXPECT_EQ(hung[0].at("comm"), "stuck");
  }
}

TEST(Lockup, ACutInsideASpinHasTheSpinnerOnItsCpu) {
  KREEL_SCENARIO(run, "timeline-tour");
  const Json spin = lockups_of_kind(kreel_json({"lockup", run.trace()}), "soft").at(0);
  const TempDir folder;
  const std::string from = std::to_string(spin.at("start_ns").get<int64_t>() + 1'000'000'000) + "ns";
  ASSERT_EQ(kreel({"cut", "--from", from, "--to", "+1s", "-o", folder / "cut", run.trace()}).status, 0);
  const std::string query =
      "select tid, duration_ns from slices where state = 'running' and cpu = " + spin.at("cpu").dump();
  EXPECT_EQ(kreel({"sql", "--csv", folder / "cut", query}).out,
            "tid,duration_ns\n" + spin.at("tid").dump() + ",1000000000\n");
  EXPECT_THAT(kreel({"diagnose", folder / "cut"}).out, testing::Not(testing::HasSubstr("not recovered")));
}

TEST(Lockup, TheRunningProfileGivesASpinItsWholeLengthAlthoughSamplesAreMissing) {
  KREEL_SCENARIO(run, "timeline-tour");
  const Json profile = kreel_json({"profile", "--running", "--comm", "spinner", run.trace()});
  const auto planted = static_cast<double>(run.number("preempt_off.duration_ns"));
  EXPECT_THAT(profile.at("total").get<double>(),
              testing::AllOf(testing::Ge(planted * 0.98), testing::Lt(planted * 1.25)));
}

TEST(Lockup, WarnsOfASpinInAPipeWhileItBuildsUp) {
  KREEL_SCENARIO(run, "lockup-soft");
  const Outcome outcome = shell("cat '" + run.trace() + "' | kreel watchdog --kind soft -i 1s -");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("plant_preempt_off +ongoing"));
  EXPECT_LT(outcome.out.find("ongoing"), outcome.out.find("reported by the kernel"));
}

TEST(Lockup, FindsANearMissUnderTheDefaultPreset) {
  KREEL_SCENARIO(run, "lockup-near-miss");
  ASSERT_EQ(run.number("kernel.soft_lockups"), 0);
  const auto soft = lockups_of_kind(kreel_json({"lockup", run.trace()}), "soft");
  ASSERT_EQ(soft.size(), 1U);
  expect_planted(run, "preempt_off", run.trace(), soft);
  EXPECT_TRUE(soft[0].at("near_miss"));
}

TEST(Lockup, TheWatchdogsThreadAloneShowsPartOfASpin) {
  KREEL_SCENARIO(run, "lockup-near-miss");
  const Json report = kreel_json({"lockup", run.file("sched.kreel")});
  const auto soft = lockups_of_kind(report, "soft");
  ASSERT_EQ(soft.size(), 1U) << report;
  EXPECT_EQ(soft[0].at("cpu"), run.number("preempt_off.cpu"));
  EXPECT_EQ(soft[0].at("tid"), run.number("preempt_off.tid"));
  EXPECT_LT(soft[0].at("duration_ns"), run.number("preempt_off.duration_ns") * 11 / 10);
  EXPECT_THAT(warnings(report), Contains(HasSubstr("interrupts off cannot be seen")));
}

TEST(Lockup, SaysWhatSamplesAloneCannotShow) {
  KREEL_SCENARIO(run, "lockup-irq-off");
  const Json report = kreel_json({"lockup", run.file("fine.kreel")});
  EXPECT_THAT(warnings(report), Contains(HasSubstr("cannot be told from a CPU that is busy")));
  EXPECT_THAT(warnings(report), Contains(HasSubstr("hung tasks cannot be seen")));
}

TEST(Lockup, TellsASpinFromABusyCpuWithTheWatchdogOff) {
  KREEL_SCENARIO(run, "lockup-no-watchdog");
  const Json report = kreel_json({"lockup", run.trace()});
  const auto soft = lockups_of_kind(report, "soft");
  ASSERT_EQ(soft.size(), 1U) << report;
  expect_planted(run, "preempt_off", run.trace(), soft);
  EXPECT_THAT(warnings(report), Contains(HasSubstr("watchdog was off")));
}

TEST(Lockup, ASpinIsOverOnceItsTaskHasExited) {
  KREEL_SCENARIO(run, "lockup-no-watchdog");
  const std::string query = "select exit_ns + 1000 as after from tasks where comm = 'spinner'";
  const std::string end = kreel_json({"sql", run.trace(), query}).at("rows").at(0).at("after").dump() + "ns";
  // The cut ends before the next sample can show the CPU at other work.
  const TempDir folder;
  const std::string trace = folder / "cut";
  ASSERT_EQ(kreel({"cut", "--to", end, "-o", trace, run.trace()}).status, 0);
  expect_planted(run, "preempt_off", trace, lockups_of_kind(kreel_json({"lockup", trace}), "soft"));
}

TEST(Lockup, FindsInterruptsOffAndAdmitsThatTheHostCouldExplainIt) {
  KREEL_SCENARIO(run, "lockup-irq-off");
  const auto rows = lockups_of_kind(kreel_json({"lockup", "--comm", "spinner", run.trace()}), "irq-off");
  expect_planted(run, "irq_off", run.trace(), rows);
  EXPECT_FALSE(rows.at(0).at("certain"));
}

TEST(Lockup, IrqOffTakesItsThresholdInMicroseconds) {
  KREEL_SCENARIO(run, "lockup-irq-off");
  const std::string trace = run.file("fine.kreel");
  const std::string longer = std::to_string(run.number("fine.duration_ns") / 1000 * 2);
  expect_planted(run, "fine", trace, kreel_json({"irq-off", trace}).at("lockups"));
  expect_planted(run, "fine", trace, kreel_json({"irq-off", "--than", "200ms", trace}).at("lockups"));
  EXPECT_THAT(kreel_json({"irq-off", "--than", longer + "us", trace}).at("lockups"), IsEmpty());
}

TEST(Lockup, InterruptsOffPastTheKernelsLimitIsAHardLockup) {
  KREEL_SCENARIO(run, "lockup-irq-off");
  const std::string trace = run.file("hard.kreel");
  expect_planted(run, "hard", trace, lockups_of_kind(kreel_json({"lockup", trace}), "hard"));
}

TEST(Lockup, FindsATaskThatWasHungBeforeTheRecording) {
  KREEL_SCENARIO(run, "lockup-hung");
  const auto hung = lockups_of_kind(kreel_json({"lockup", run.trace()}), "hung-task");
  ASSERT_EQ(hung.size(), 1U);
  EXPECT_EQ(hung[0].at("tid"), run.number("hang.tid"));
  EXPECT_EQ(hung[0].at("function"), "plant_hang");
  EXPECT_TRUE(hung[0].at("ongoing"));
  EXPECT_TRUE(hung[0].at("began_earlier"));
  EXPECT_GE(hung[0].at("duration_ns"), 500'000'000);
}

TEST(Lockup, FindsATaskThatHangsDuringTheRecording) {
  KREEL_SCENARIO(run, "lockup-hung");
  const auto hung = lockups_of_kind(kreel_json({"lockup", run.file("late.kreel")}), "hung-task");
  ASSERT_EQ(hung.size(), 1U);
  EXPECT_EQ(hung[0].at("tid"), run.number("kernel.hung_task.tid"));
  EXPECT_EQ(hung[0].at("function"), "plant_hang");
  EXPECT_TRUE(hung[0].at("ongoing"));
  EXPECT_TRUE(hung[0].at("kernel_reported"));
}

TEST(Lockup, TimesAShortSleepInDAndNoOtherSleep) {
  KREEL_SCENARIO(run, "lockup-sleeps");
  const Json report = kreel_json({"lockup", "--than", "200ms", "--comm", "sleeper,plant", run.trace()});
  const auto hung = lockups_of_kind(report, "hung-task");
  ASSERT_EQ(hung.size(), 1U) << report;
  expect_planted(run, "sleep_d", run.trace(), hung);
  EXPECT_THAT(accusations(kreel_json({"lockup", run.trace()})), IsEmpty());
}

TEST(Lockup, BusyCpusAreNoLockups) {
  KREEL_SCENARIO(run, "lockup-healthy");
  ASSERT_EQ(run.number("kernel.soft_lockups"), 0);
  EXPECT_THAT(accusations(kreel_json({"lockup", run.trace()})), IsEmpty());
  const Json in_user_space = kreel_json({"lockup", "--comm", "sh", run.trace()});
  EXPECT_THAT(in_user_space.at("lockups"), IsEmpty());
}

TEST(Lockup, AnIdleMachineHasNoLockups) {
  KREEL_SCENARIO(run, "lockup-idle");
  EXPECT_THAT(accusations(kreel_json({"lockup", run.trace()})), IsEmpty());
}

TEST(Lockup, AnIdleMachineWritesUnderAKilobyteASecond) {
  KREEL_SCENARIO(run, "lockup-idle");
  const auto samples = [&](const std::string& comm) {
    return kreel_json({"info", "--comm", comm, run.trace()})
        .at("event_counts")
        .at("cpu-clock")
        .get<int64_t>();
  };
  if (samples("swapper*") < samples("*") * 97 / 100)
    GTEST_SKIP() << "the host slowed the guest so much that it was not idle";
  const int64_t seconds = kreel_json({"info", run.trace()}).at("duration_ns").get<int64_t>() / 1'000'000'000;
  EXPECT_LT(std::filesystem::file_size(run.trace()), 1000 * seconds);
}

TEST(Lockup, ACpuThatIsOfflineThrottledOrLosingEventsIsNoLockup) {
  KREEL_SCENARIO(run, "lockup-unobserved");
  for (const std::string reason : {"offline", "throttled", "lost"}) {
    const std::string trace = run.file(reason + ".kreel");
    EXPECT_THAT(kreel_json({"info", trace}).at("gaps").dump(), HasSubstr("\"reason\":\"" + reason));
    EXPECT_THAT(accusations(kreel_json({"lockup", trace})), IsEmpty()) << reason;
  }
}

TEST(Lockup, AnUnwatchedCpuIsNoLockup) {
  KREEL_SCENARIO(run, "lockup-unobserved");
  const Json report = kreel_json({"lockup", run.file("unwatched.kreel")});
  EXPECT_THAT(accusations(report), IsEmpty());
  EXPECT_THAT(warnings(report), Contains(HasSubstr("nothing is known of CPU 1")));
  EXPECT_THAT(warnings(report), Contains(HasSubstr("watchdog was off on CPU 0")));
}

}  // namespace
}  // namespace kreel::test
